#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "reference/lattice_networks.hpp"

/// Small sparse networks, without their weights. Most widths fill no strip.
namespace pointcl::test::lattice {

using reference::LatticeLayer;
using reference::LatticeNetwork;
using Kind = LatticeLayer::Kind;

inline constexpr std::size_t classes = 3;

/// Adds a layer. One without a name is called by its number.
inline void append(LatticeNetwork& network, LatticeLayer layer) {
    if (layer.name.empty()) layer.name = fmt::format("n{}", network.layers.size() + 1);
    network.layers.push_back(std::move(layer));
}

inline void append(LatticeNetwork& network, std::initializer_list<LatticeLayer> layers) {
    for (const LatticeLayer& layer : layers) append(network, layer);
}

inline const LatticeLayer norm{.kind = Kind::batch_norm};

inline LatticeLayer relu(const std::string& name = {}, double slope = 0) {
    return {.name = name, .kind = Kind::activation, .slope = slope};
}

inline LatticeLayer near(std::size_t channels, const std::string& name = {}) {
    return {name, Kind::submanifold, channels, 3};
}

inline LatticeLayer linear(const std::string& name, std::size_t channels, const std::string& from) {
    return {.name = name, .channels = channels, .inputs = {from}};
}

inline LatticeLayer merge(Kind kind, const std::vector<std::string>& inputs, const std::string& name = {}) {
    return {.name = name, .kind = kind, .inputs = inputs};
}

/// The paper's aC2-MP3/2-bC2-...-output.
inline LatticeNetwork paper(std::size_t dimensions, bool tetrahedral, const std::vector<std::size_t>& widths,
                            bool has_norms) {
    LatticeNetwork network{dimensions, tetrahedral, 0, 2, true, true};
    for (const std::size_t width : widths) {
        if (network.size > 0) append(network, {.kind = Kind::max_pool, .size = 3, .stride = 2});
        network.size = 2 * network.size + 2;
        append(network, {.channels = width, .size = 2});
        if (has_norms) append(network, norm);
        append(network, relu({}, has_norms ? 0 : 0.25));
    }
    append(network, {.name = "logits", .channels = classes});
    return network;
}

/// Its pooling takes 5 sites to 3, so on each axis the middle region starts at 1 or at 2, by that bit of
/// `pattern`.
inline LatticeNetwork fractional(std::size_t dimensions, unsigned pattern) {
    LatticeLayer pool{.name = "pool", .kind = Kind::max_pool, .size = 2};
    for (std::size_t axis = 0; axis < dimensions; ++axis)
        pool.starts.push_back({0, pattern >> axis & 1 ? 2 : 1, 3});
    LatticeNetwork network{dimensions, false, 6, 2, true, true};
    append(network,
           {{.channels = 5, .size = 2}, norm, relu(), pool, {.channels = 4, .size = 2}, relu({}, 0.1)});
    append(network, {.name = "logits", .channels = classes, .size = 2});
    return network;
}

/// Residual blocks, a strided layer and its inverse, a join, and a head with a value before the classes.
inline LatticeNetwork unet(const LatticeLayer& down, std::size_t width, int size = 7) {
    LatticeNetwork network{3, false, size, 3};
    append(network, {near(width), norm, relu("stem"), near(width), norm, relu(), near(width, "second")});
    append(network, {{.name = "block", .kind = Kind::batch_norm}, merge(Kind::add, {"block", "stem"})});
    append(network, {relu("skip"), down, norm, relu(), near(5), norm, relu()});
    append(network, {{.kind = Kind::inverse, .channels = width, .undoes = down.name}, norm, relu("up")});
    append(network, {merge(Kind::join, {"skip", "up"}, "joined"), linear("identity", 6, "joined")});
    append(network, {{.kind = Kind::submanifold, .channels = 6, .size = 3, .inputs = {"joined"}},
                     {.name = "tail", .kind = Kind::batch_norm},
                     merge(Kind::add, {"identity", "tail"}),
                     relu("last")});
    append(network, {linear("value", 1, "last"), linear("logits", classes, "last")});
    append(network, merge(Kind::join, {"value", "logits"}));
    return network;
}

inline LatticeNetwork padded_unet(int size = 7) {
    return unet({"down", Kind::convolution, 7, 3, 2, 1}, 5, size);
}

/// Layers in orders that do not fuse, a value with four readers, and joins of joins and of the input.
inline LatticeNetwork tangle(bool tetrahedral) {
    LatticeNetwork network{2, tetrahedral, 9, 2};
    append(network, {norm, relu({}, 0.5), near(16, "wide"), relu("a"), norm, near(16, "b")});
    append(network, {merge(Kind::add, {"b", "wide"}), norm, relu("c"), merge(Kind::add, {"wide", "c"}, "d")});
    append(network, {{.name = "pool", .kind = Kind::max_pool, .size = 3, .stride = 2}, relu({}, 0.2)});
    append(network, {.name = "up", .kind = Kind::inverse, .channels = 3, .undoes = "pool"});
    append(network, {merge(Kind::join, {"wide", "input"}, "inner"), relu("e", 0.3)});
    append(network,
           {merge(Kind::join, {"d", "inner", "up", "a", "e"}), {.name = "logits", .channels = classes}});
    return network;
}

/// A classifier without a ground state.
inline LatticeNetwork submanifold_classifier() {
    LatticeNetwork network{3, false, 4, 1, false, true};
    append(network, {near(4), relu({}, 0.1), {.kind = Kind::max_pool, .size = 2, .stride = 2}, norm});
    append(network, {.name = "logits", .channels = classes, .size = 2});
    return network;
}

inline std::map<std::string, LatticeNetwork> designs() {
    return {{"square", paper(2, false, {5, 19, 7}, true)},
            {"square without norms", paper(2, false, {5, 19, 7}, false)},
            {"triangular", paper(2, true, {17, 6, 7}, true)},
            {"cubic", paper(3, false, {5, 18}, true)},
            {"tetrahedral", paper(3, true, {4, 5, 6}, true)},
            {"four dimensions", paper(4, false, {3, 5}, true)},
            {"four dimensions, tetrahedral", paper(4, true, {3, 5}, false)},
            {"padded U-Net", padded_unet()},
            {"floored U-Net",
             unet({.name = "down", .channels = 18, .size = 2, .stride = 2, .floored = true}, 16, 5)},
            {"square tangle", tangle(false)},
            {"triangular tangle", tangle(true)},
            {"submanifold classifier", submanifold_classifier()}};
}

}  // namespace pointcl::test::lattice
