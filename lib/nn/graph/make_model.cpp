#include <pointcl/training.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "nn/graph/builder.hpp"
#include "nn/graph/notation.hpp"
#include "nn/model/sparse_input.hpp"

namespace pointcl {
namespace nn {
namespace {

constexpr double fractional_factor = 1.5874010519681994;  // 2^(2/3)
constexpr float batch_norm_eps = 1e-5F;
constexpr std::size_t max_unet_levels = 12;

/// A builder that draws the weights too. Each layer reads the one before, unless it is told another.
class Designer : public GraphBuilder {
public:
    Designer(const SiteGrid& grid, const SparseDesign& design, bool has_ground)
        : GraphBuilder(grid, design.input_channels, has_ground), random_(design.seed) {}

    /// He's rule, for a layer that reads about so many active sites: it keeps the size of the features.
    void draw(Layer& layer, double active_taps, double gain = 2) {
        const std::size_t inputs = channels(layer.inputs[0]);
        const double bound = std::sqrt(3 * gain / (active_taps * static_cast<double>(inputs)));
        layer.weights.resize(taps(layer) * inputs * layer.channels);
        // The standard fixes the generator's numbers, but not those of its distributions.
        for (float& weight : layer.weights)
            weight = static_cast<float>((std::ldexp(static_cast<double>(random_() >> 11), -52) - 1) * bound);
    }

    /// Small weights, so that all classes start about as likely.
    void scores(const Filter& filter, std::size_t classes) {
        Layer& layer = convolution("output", last(), filter, classes);
        draw(layer, static_cast<double>(taps(layer)), 0.1);
        layer.bias.assign(classes, 0);
    }

private:
    std::mt19937_64 random_;
};

/// The input's size that the terms reduce to one site.
int natural_size(const std::vector<Term>& terms) {
    constexpr std::int64_t most = 1 << 30;
    std::int64_t size = 1;
    for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
        size = term->kind == Term::Kind::fractional_pool
                   ? std::llround(static_cast<double>(size) * fractional_factor)
                   : (size - 1) * term->stride + term->size;
        if (size > most)
            fail(ErrorCode::unsupported, "layer {}: it would need an input over {} sites across", term->label,
                 most);
    }
    return static_cast<int>(size);
}

void add_term(Designer& net, const Term& term, std::size_t number, const SparseDesign& design) {
    const auto name = [&](std::string_view stem) { return fmt::format("{}{}", stem, number); };
    const Filter filter{.size = {term.size}, .stride = {term.stride}};
    PerAxis size = net.grid(net.last()).size;
    switch (term.kind) {
        case Term::Kind::convolution: {
            auto& layer =
                net.convolution(name("conv"), net.last(), filter, static_cast<std::size_t>(term.filters));
            net.draw(layer, static_cast<double>(net.taps(layer)));
            if (design.batch_norm) {
                net.batch_norm(name("norm"), net.last(), batch_norm_eps);
            } else {
                layer.bias.assign(layer.channels, 0);
            }
            // Without a batch norm nothing revives a unit that has died, unless it leaks.
            net.activation(name("relu"), net.last(), design.batch_norm ? 0 : 1.0F / 3);
            break;
        }
        case Term::Kind::max_pool:
            net.max_pool(name("pool"), net.last(), filter);
            break;
        case Term::Kind::fractional_pool:
            for (int& side : size) side = static_cast<int>(std::lround(side / fractional_factor));
            net.fractional_pool(name("pool"), net.last(), size);
            break;
        case Term::Kind::output:
            net.scores({.size = size}, design.classes.size());
            net.output("scores", net.last());
            break;
    }
}

SparseGraph classifier(const std::vector<Term>& terms, SiteGrid& grid, const SparseDesign& design) {
    const int natural = natural_size(terms);
    const bool is_given = !grid.size.empty();
    if (!is_given) grid.size = {natural};
    Designer net(grid, design, /*has_ground=*/true);
    grid = net.grid(0);
    std::size_t convolutions = 0;
    std::size_t poolings = 0;
    for (const Term& term : terms) {
        const std::size_t number = term.kind == Term::Kind::convolution ? ++convolutions : ++poolings;
        try {
            in_layer(term.label, [&] { add_term(net, term, number, design); });
        } catch (const Error& error) {
            if (!is_given) throw;
            fail(error.code(), "{}. These layers reduce an input of size {} to one site", error.what(),
                 natural);
        }
    }
    return std::move(net).finish();
}

/// Blocks of submanifold layers on the way down, and one layer on the way up: the reach stays small, and so
/// does the margin of a tile.
SparseGraph unet(const std::vector<int>& widths, SiteGrid& grid, const SparseDesign& design) {
    if (grid.lattice != Lattice::cubic)
        fail(ErrorCode::invalid_argument, "a U-Net needs the square or the cubic lattice");
    if (widths.size() > max_unet_levels)
        fail(ErrorCode::unsupported, "layer {}: a U-Net has at most {} levels", max_unet_levels + 1,
             max_unet_levels);
    Designer net(grid, design, /*has_ground=*/false);
    grid = net.grid(0);
    const Filter near{.sites = OutputSites::submanifold};
    const Filter step{.size = {2}, .stride = {2}, .sites = OutputSites::floored};
    const auto activate = [&](const std::string& name) { net.activation(name + ".relu", net.last(), 0); };
    // A scan is a surface: it fills about a third of a filter.
    const auto normed = [&](Designer::Layer& layer) {
        const bool reads_one = layer.kind == SparseGraph::Kind::inverse;
        net.draw(layer, reads_one ? 1 : static_cast<double>(net.taps(layer)) / 3);
        std::string name = layer.name;
        net.batch_norm(name + ".norm", net.last(), batch_norm_eps);
        return name;
    };
    const auto at_level = [&](std::size_t level, const auto& action) {
        in_layer(fmt::format("{}, '{}'", level + 1, widths[level]), [&] {
            action(fmt::format("level{}.", level + 1), static_cast<std::size_t>(widths[level]));
        });
    };

    std::vector<std::size_t> skips;
    for (std::size_t level = 0; level < widths.size(); ++level) {
        at_level(level, [&](const std::string& stem, std::size_t width) {
            activate(normed(
                net.convolution(stem + (level ? "down" : "stem"), net.last(), level ? step : near, width)));
            const std::size_t start = net.last();
            activate(normed(net.convolution(stem + "conv1", start, near, width)));
            const std::string second = normed(net.convolution(stem + "conv2", net.last(), near, width));
            net.add(second + ".add", {net.last(), start});
            activate(second);
            skips.push_back(net.last());
        });
    }
    for (std::size_t level = widths.size() - 1; level-- > 0;) {
        at_level(level, [&](const std::string& stem, std::size_t width) {
            activate(normed(net.inverse(stem + "up", net.last(), step, width)));
            net.join(stem + "join", {skips[level], net.last()});
            activate(normed(net.convolution(stem + "conv3", net.last(), near, width)));
        });
    }
    in_layer("'output'", [&] { net.scores({.size = {1}}, design.classes.size()); });
    return std::move(net).finish();
}

}  // namespace
}  // namespace nn

Model make_model(const SparseDesign& design) {
    ModelInfo info{.architecture = "sparse",
                   .input_channels = design.input_channels,
                   .classes = design.classes,
                   .sparse = design.input};
    try {
        nn::require_savable(info);
        SiteGrid& grid = info.sparse->grid;
        const auto widths = nn::parse_unet(design.notation);
        nn::SparseGraph graph = widths ? nn::unet(*widths, grid, design)
                                       : nn::classifier(nn::parse_notation(design.notation), grid, design);
        info.task = nn::task_of(graph);
        return nn::sparse_model(std::move(info), std::move(graph));
    } catch (const Error& error) {
        fail(error.code(), "network: {}", error.what());
    }
}

}  // namespace pointcl
