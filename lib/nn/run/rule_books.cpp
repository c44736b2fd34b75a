#include "nn/run/rule_books.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "nn/sparse/rules.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;

/// SplitMix64, so that neither neighbouring seeds nor neighbouring layers share a pattern.
std::uint64_t mix(std::uint64_t seed, std::size_t book) {
    std::uint64_t bits = seed + (book + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

void require_one_site(const Sites& sites) {
    const PerAxis& size = sites.grid().size;
    if (std::ranges::any_of(size, [](int length) { return length != 1; }))
        fail(ErrorCode::invalid_argument, "it needs one site, and gets a grid of size {}", size);
    const Offsets& offsets = sites.offsets();
    for (std::size_t cloud = 0; cloud + 1 < offsets.size(); ++cloud) {
        if (const std::int64_t count = offsets[cloud + 1] - offsets[cloud]; count > 1)
            fail(ErrorCode::invalid_argument, "it needs one site, and cloud {} has {} left", cloud, count);
    }
}

std::string describe(const SiteGrid& grid) {
    return fmt::format("a {} lattice in {} dimensions",
                       grid.lattice == Lattice::cubic ? "cubic" : "tetrahedral", grid.dimensions);
}

}  // namespace

RuleBooks::RuleBooks(Runtime& runtime, const Plan& plan, const Sites& input, std::uint64_t seed,
                     std::string_view operation)
    : sets_{input} {
    const SparseGraph& graph = plan.graph();
    const auto prepare = [&](const SparseGraph::Layer& layer) {
        if (layer.kind == Kind::output) require_one_site(sets_[plan.sites(layer.inputs.front())]);
        if (!reads_rules(layer)) return;
        while (books_.size() <= layer.rules) {
            runtime.step(static_cast<double>(books_.size()) / static_cast<double>(graph.rules.size()),
                         [&] { add_book(graph, seed); });
        }
        std::ignore = of(layer);  // builds an inverse
    };
    runtime.stage("rules", [&] {
        for (const SparseGraph::Layer& layer : graph.layers)
            naming(operation, layer, [&] { prepare(layer); });
    });
}

void RuleBooks::add_book(const SparseGraph& graph, std::uint64_t seed) {
    const SparseGraph::Rules& rules = graph.rules[books_.size()];
    const Sites& input = sets_[rules.sites];
    if (const auto* filter = std::get_if<Filter>(&rules.filter)) {
        if (graph.has_ground) require_exact_cover(input.grid(), *filter);
        books_.emplace_back(input, *filter);
    } else {
        const PerAxis& size = std::get<FractionalFilter>(rules.filter).output_size;
        books_.emplace_back(input, FractionalFilter{size, mix(seed, books_.size())});
    }
    sets_.push_back(books_.back().output());
}

RuleBook RuleBooks::of(const SparseGraph::Layer& layer) const {
    return layer.kind == Kind::inverse ? books_[layer.rules].inverse() : books_[layer.rules];
}

void require_sites(const Context& context, const Plan& plan, const Sites& sites, std::string_view operation) {
    require_same_context(context, context_of(sites), operation);
    const ModelInfo& info = plan.model().info();
    const SiteGrid& wanted = info.sparse->grid;
    const SiteGrid& given = sites.grid();
    naming(operation, plan.graph().layers.front(), [&] {
        if (given.dimensions != wanted.dimensions || given.lattice != wanted.lattice) {
            fail(ErrorCode::invalid_argument, "it takes sites of {}, not of {}", describe(wanted),
                 describe(given));
        }
        if (info.task == Task::classification && given.size.empty() && !wanted.size.empty()) {
            fail(ErrorCode::invalid_argument, "it takes a grid of size {}, not one without bounds",
                 wanted.size);
        }
    });
}

}  // namespace pointcl::nn
