#pragma once

#include <algorithm>
#include <array>
#include <random>

#include "nn/lattice_designs.hpp"

namespace pointcl::test::lattice {

/// Layers in a random order on two sets of sites: a segmenter, or a classifier with a ground state.
class RandomDesign {
public:
    RandomDesign(unsigned seed, bool is_dense)
        : random_(seed), network_{2, false, 4, width(), is_dense, is_dense} {
        values_.push_back({"input", network_.input_channels});
        while (values_.size() < 16) grow();
        finish();
    }

    [[nodiscard]] const LatticeNetwork& network() const { return network_; }

private:
    struct Value {
        std::string name;
        std::size_t channels = 0;
        bool is_coarse = false;
        bool is_read = false;
    };

    /// Parts of joins start on a strip, or within one.
    std::size_t width() { return std::array<std::size_t, 5>{3, 13, 16, 16, 19}[random_() % 5]; }

    /// Returns the place of its result.
    std::size_t add(LatticeLayer layer, const std::vector<std::size_t>& inputs) {
        Value result{fmt::format("v{}", values_.size()), layer.channels};
        for (const std::size_t input : inputs) {
            Value& read = values_[input];
            read.is_read = true;
            layer.inputs.push_back(read.name);
            if (layer.channels == 0)
                result.channels = read.channels + (layer.kind == Kind::join ? result.channels : 0);
            result.is_coarse = layer.stride > 1 || (read.is_coarse && layer.kind != Kind::inverse);
        }
        layer.name = result.name;
        if (layer.stride > 1) down_ = layer.name;
        append(network_, std::move(layer));
        values_.push_back(result);
        return values_.size() - 1;
    }

    std::size_t change_sites(std::size_t input) {
        if (values_[input].is_coarse)
            return add({.kind = Kind::inverse, .channels = width(), .undoes = down_}, {input});
        if (random_() % 2) return add({.kind = Kind::max_pool, .size = 2, .stride = 2}, {input});
        return add({.channels = width(), .size = 2, .stride = 2}, {input});
    }

    /// Mostly from the newest value, which makes chains that fuse.
    void grow() {
        const std::size_t input = random_() % 3 ? values_.size() - 1 : random_() % values_.size();
        const Value& value = values_[input];
        const auto choice = random_() % 9;
        if (choice == 0) add({.channels = width()}, {input});
        if (choice == 1) add(network_.is_dense ? LatticeLayer{.channels = 16} : near(width()), {input});
        if (choice == 2) add(norm, {input});
        if (choice == 3) add(relu({}, random_() % 2 ? 0 : 0.25), {input});
        if (choice == 4 && !(network_.is_dense && value.is_coarse)) change_sites(input);
        if (choice > 4) merge_with_others(input, choice == 5 ? Kind::join : Kind::add);
    }

    void merge_with_others(std::size_t input, Kind kind) {
        std::vector<std::size_t> parts;
        for (std::size_t other = 0; other < values_.size(); ++other) {
            const bool fits = kind == Kind::add ? values_[other].channels == values_[input].channels
                                                : values_[other].channels < 40;
            if (other != input && fits && values_[other].is_coarse == values_[input].is_coarse)
                parts.push_back(other);
        }
        if (parts.empty()) return;
        std::ranges::shuffle(parts, random_);
        parts.resize(kind == Kind::add ? 1 : std::min<std::size_t>(parts.size(), 2));
        parts.push_back(input);
        std::ranges::shuffle(parts, random_);
        add({.kind = kind}, parts);
    }

    /// The scores read whatever no layer has read yet.
    void finish() {
        std::vector<std::size_t> rest;
        for (std::size_t index = 0, count = values_.size(); index < count; ++index) {
            if (values_[index].is_read) continue;
            rest.push_back(values_[index].is_coarse == network_.is_dense ? index : change_sites(index));
        }
        if (rest.size() > 1) rest = {add({.kind = Kind::join}, rest)};
        add({.channels = classes, .size = network_.is_dense ? 2 : 1}, rest);
    }

    std::mt19937 random_;
    LatticeNetwork network_;
    std::vector<Value> values_;
    std::string down_;  ///< Any layer that made the coarse sites.
};

}  // namespace pointcl::test::lattice
