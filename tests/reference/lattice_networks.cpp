#include "reference/lattice_networks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reference {
namespace {

using Kind = LatticeLayer::Kind;
using Site = std::vector<int>;

constexpr double batch_norm_eps = 1e-5;

/// A layer's result. Row cloud * cells + cell is a site of the cube around the grid.
struct Field {
    int size = 0;
    std::size_t cells = 0;
    std::size_t channels = 0;
    std::vector<bool> active;
    std::vector<double> values;

    [[nodiscard]] std::size_t cell(const Site& site) const {
        std::size_t index = 0;
        for (const int coordinate : site) index = index * size + coordinate;
        return index;
    }
    [[nodiscard]] double* row(std::size_t index) { return &values[index * channels]; }
    [[nodiscard]] const double* row(std::size_t index) const { return &values[index * channels]; }
};

/// An output's row, a tap, and the input's row that it reads.
struct Link {
    std::size_t out, tap, in;
};

bool contains(const LatticeNetwork& network, int size, const Site& site) {
    return std::ranges::all_of(site, [&](int value) { return value >= 0 && value < size; }) &&
           (!network.tetrahedral || std::accumulate(site.begin(), site.end(), 0) < size);
}

class Evaluation {
public:
    Evaluation(const LatticeNetwork& network, const std::vector<LatticeCloud>& clouds, bool training)
        : network_(network), clouds_(clouds), training_(training) {}

    LatticeResult run() {
        Field& input = fields_["input"] = blank(network_.size, network_.input_channels);
        for_each_site(input, [&](std::size_t row, const double* features) {
            input.active[row] = true;
            std::copy_n(features, input.channels, input.row(row));
        });
        std::string last = "input";
        for (LatticeLayer layer : network_.layers) {
            if (layer.inputs.empty()) layer.inputs = {last};
            Field& out = fields_[layer.name] = apply(layer, fields_.at(layer.inputs[0]));
            for (std::size_t row = 0; row < out.active.size(); ++row)
                if (!network_.is_dense && !out.active[row]) std::fill_n(out.row(row), out.channels, 0);
            last = layer.name;
            layers_[last] = layer;
        }
        const Field& out = fields_.at(last);
        if (network_.classifies) {
            result_.output = out.values;
        } else {
            for_each_site(out, [&](std::size_t row, const double*) {
                result_.output.insert(result_.output.end(), out.row(row), out.row(row) + out.channels);
            });
        }
        return result_;
    }

private:
    template <class Visit>
    void for_each_site(const Field& field, const Visit& visit) const {
        for (std::size_t cloud = 0; cloud < clouds_.size(); ++cloud) {
            for (std::size_t i = 0; i < clouds_[cloud].sites.size(); ++i) {
                visit(cloud * field.cells + field.cell(clouds_[cloud].sites[i]),
                      &clouds_[cloud].features[i * network_.input_channels]);
            }
        }
    }

    [[nodiscard]] Field blank(int size, std::size_t channels) const {
        const auto cells = static_cast<std::size_t>(std::pow(size, network_.dimensions));
        const std::size_t rows = cells * clouds_.size();
        return {size, cells, channels, std::vector<bool>(rows), std::vector<double>(rows * channels)};
    }

    [[nodiscard]] std::vector<Link> links(const LatticeLayer& layer, const Field& in,
                                          const Field& out) const {
        const int sides = network_.tetrahedral ? static_cast<int>(network_.dimensions) + 1 : 2;
        const int padding = layer.kind == Kind::submanifold ? (layer.size - 1) / sides : layer.padding;
        const std::vector<Site> taps = lattice_sites(network_, layer.size);
        std::vector<Link> all;
        Site read(network_.dimensions);
        for (const Site& site : lattice_sites(network_, out.size)) {
            for (std::size_t tap = 0; tap < taps.size(); ++tap) {
                for (std::size_t axis = 0; axis < site.size(); ++axis) {
                    read[axis] = taps[tap][axis] + (layer.starts.empty() ? site[axis] * layer.stride - padding
                                                                         : layer.starts[axis][site[axis]]);
                }
                if (!contains(network_, in.size, read)) continue;
                for (std::size_t cloud = 0; cloud < clouds_.size(); ++cloud)
                    all.push_back(
                        {cloud * out.cells + out.cell(site), tap, cloud * in.cells + in.cell(read)});
            }
        }
        return all;
    }

    /// Zeros on the grid of a filter's output, with its active sites.
    [[nodiscard]] Field filtered(const LatticeLayer& layer, const Field& in, std::size_t channels) const {
        int size = (in.size + 2 * layer.padding - layer.size) / layer.stride + 1;
        if (layer.kind == Kind::submanifold) size = in.size;
        if (layer.floored) size = (in.size + layer.stride - 1) / layer.stride;
        if (!layer.starts.empty()) size = static_cast<int>(layer.starts[0].size());
        Field out = blank(size, channels);
        if (layer.kind == Kind::submanifold || layer.floored) {
            for (const Site& site : lattice_sites(network_, in.size)) {
                Site coarse = site;
                for (int& coordinate : coarse) coordinate /= layer.stride;
                for (std::size_t cloud = 0; cloud < clouds_.size(); ++cloud)
                    if (in.active[cloud * in.cells + in.cell(site)])
                        out.active[cloud * out.cells + out.cell(coarse)] = true;
            }
        } else {
            for (const Link& link : links(layer, in, out))
                if (in.active[link.in]) out.active[link.out] = true;
        }
        return out;
    }

    [[nodiscard]] Field convolve(const LatticeLayer& layer, const Field& in) const {
        Field out;
        std::vector<Link> all;
        if (layer.kind == Kind::inverse) {
            const LatticeLayer& undone = layers_.at(layer.undoes);
            const Field& fine = fields_.at(undone.inputs[0]);
            out = blank(fine.size, layer.channels);
            out.active = fine.active;
            all = links(undone, fine, in);
            for (Link& link : all) std::swap(link.in, link.out);
        } else {
            out = filtered(layer, in, layer.channels);
            all = links(layer, in, out);
        }
        if (const auto bias = layer.tensors.find("bias"); bias != layer.tensors.end())
            for (std::size_t i = 0; i < out.values.size(); ++i)
                out.values[i] = bias->second[i % out.channels];
        const std::vector<double>& weights = layer.tensors.at("weight");
        for (const Link& link : all) {
            if (!network_.is_dense && !(in.active[link.in] && out.active[link.out])) continue;
            for (std::size_t i = 0; i < in.channels; ++i) {
                for (std::size_t o = 0; o < out.channels; ++o)
                    out.row(link.out)[o] +=
                        in.row(link.in)[i] * weights[(link.tap * in.channels + i) * out.channels + o];
            }
        }
        return out;
    }

    [[nodiscard]] Field pool(const LatticeLayer& layer, const Field& in) const {
        Field out = filtered(layer, in, in.channels);
        std::vector<bool> started(out.active.size());
        for (const Link& link : links(layer, in, out)) {
            if (!network_.is_dense && !in.active[link.in]) continue;
            for (std::size_t c = 0; c < in.channels; ++c) {
                double& best = out.row(link.out)[c];
                best = started[link.out] ? std::max(best, in.row(link.in)[c]) : in.row(link.in)[c];
            }
            started[link.out] = true;
        }
        return out;
    }

    Field normalise(const LatticeLayer& layer, Field field) {
        const auto count = static_cast<double>(std::ranges::count(field.active, true));
        for (std::size_t c = 0; c < field.channels; ++c) {
            double mean = layer.tensors.at("running_mean")[c];
            double variance = layer.tensors.at("running_var")[c];
            if (training_ && count >= 2) {
                mean = variance = 0;
                for (std::size_t row = 0; row < field.active.size(); ++row)
                    if (field.active[row]) mean += field.row(row)[c] / count;
                for (std::size_t row = 0; row < field.active.size(); ++row)
                    if (field.active[row]) variance += std::pow(field.row(row)[c] - mean, 2) / count;
                result_.means[layer.name].push_back(mean);
                result_.variances[layer.name].push_back(variance * count / (count - 1));
            }
            const double scale = layer.tensors.at("weight")[c] / std::sqrt(variance + batch_norm_eps);
            const double shift = layer.tensors.at("bias")[c];
            for (std::size_t row = 0; row < field.active.size(); ++row)
                field.row(row)[c] = (field.row(row)[c] - mean) * scale + shift;
        }
        return field;
    }

    [[nodiscard]] Field join(const LatticeLayer& layer, Field out) const {
        out.values.clear();
        for (std::size_t row = 0; row < out.active.size(); ++row) {
            for (const std::string& name : layer.inputs) {
                const Field& part = fields_.at(name);
                out.values.insert(out.values.end(), part.row(row), part.row(row) + part.channels);
            }
        }
        out.channels = out.values.size() / out.active.size();
        return out;
    }

    Field apply(const LatticeLayer& layer, Field in) {
        switch (layer.kind) {
            case Kind::max_pool:
                return pool(layer, in);
            case Kind::batch_norm:
                return normalise(layer, in);
            case Kind::join:
                return join(layer, in);
            case Kind::activation:
                for (double& value : in.values) value *= value > 0 ? 1 : layer.slope;
                return in;
            case Kind::add:
                std::ranges::transform(in.values, fields_.at(layer.inputs[1]).values, in.values.begin(),
                                       std::plus{});
                return in;
            default:
                return convolve(layer, in);
        }
    }

    const LatticeNetwork& network_;
    const std::vector<LatticeCloud>& clouds_;
    bool training_;
    std::map<std::string, LatticeLayer> layers_;
    std::map<std::string, Field> fields_;
    LatticeResult result_;
};

}  // namespace

std::vector<Site> lattice_sites(const LatticeNetwork& network, int size) {
    std::vector<Site> sites{{}};
    for (std::size_t axis = 0; axis < network.dimensions; ++axis) {
        std::vector<Site> longer;
        for (const Site& site : sites) {
            for (int coordinate = 0; coordinate < size; ++coordinate)
                longer.emplace_back(site).push_back(coordinate);
        }
        sites = std::move(longer);
    }
    std::erase_if(sites, [&](const Site& site) { return !contains(network, size, site); });
    return sites;
}

LatticeResult evaluate(const LatticeNetwork& network, const std::vector<LatticeCloud>& clouds,
                       bool training) {
    return Evaluation(network, clouds, training).run();
}

double cross_entropy(const std::vector<double>& output, const std::vector<int>& labels,
                     const std::vector<double>& class_weights, double smoothing) {
    const std::size_t classes = class_weights.size();
    double loss = 0;
    double weights = 0;
    for (std::size_t row = 0; row < labels.size(); ++row) {
        if (labels[row] < 0) continue;
        const auto label = static_cast<std::size_t>(labels[row]);
        const double* scores = &output[(row + 1) * (output.size() / labels.size()) - classes];
        double powers = 0;
        for (std::size_t c = 0; c < classes; ++c) powers += std::exp(scores[c]);
        for (std::size_t c = 0; c < classes; ++c) {
            const double target = (c == label ? 1 - smoothing : 0) + smoothing / static_cast<double>(classes);
            loss -= class_weights[label] * target * (scores[c] - std::log(powers));
        }
        weights += class_weights[label];
    }
    return loss / weights;
}

}  // namespace reference
