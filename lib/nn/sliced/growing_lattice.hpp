#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/graph/graph.hpp"
#include "nn/sliced/site.hpp"

namespace pointcl::nn {

/// A network's sites and rule books for an input that arrives in slices along x. Rows ascend as their sites
/// do, so whatever is known is a run of first rows, and later slices only append.
///
/// It works on the host: on the device, each rule book of each slice would wait for a count.
class GrowingLattice {
public:
    struct Pair {
        std::uint32_t input;
        std::uint32_t output;
    };
    /// For each tap. Inputs and outputs both ascend.
    using Pairs = std::vector<std::vector<Pair>>;

    explicit GrowingLattice(const SparseGraph& graph);

    void clear();
    /// `sites` ascend, and are all that lie between the last end and this one.
    void add(std::span<const SiteKey> sites, std::int32_t end);

    [[nodiscard]] std::size_t size(std::size_t set) const { return sets_[set].keys.size(); }
    [[nodiscard]] std::size_t rows_before(std::size_t set, std::int32_t end) const;
    [[nodiscard]] const Pairs& pairs(std::size_t book) const { return books_[book].pairs; }

    /// Up to which x a layer's result is determined, if its input is up to `input_end`.
    [[nodiscard]] std::int32_t determined(const SparseGraph::Layer& layer, std::int32_t input_end) const;

private:
    struct SiteSet {
        std::vector<SiteKey> keys;
        std::int32_t end = -lattice_end;  ///< Every site with a lesser x is known.
    };

    struct Book {
        Filter filter;  ///< With the padding that it really has.
        std::size_t input = 0;
        std::size_t output = 0;
        /// Submanifold and odd: a pair under one tap is also one, reversed, under the opposite tap.
        bool is_mirrored = false;
        std::size_t matched = 0;         ///< Outputs.
        std::size_t spread = 0;          ///< The inputs that have made their outputs.
        std::vector<SiteKey> unsettled;  ///< Outputs past the end of their set, which others may yet precede.
        Pairs pairs;
    };

    [[nodiscard]] std::int32_t outputs_end(const Book& book, std::int32_t input_end) const;
    void grow_outputs(Book& book);
    void match(Book& book);

    std::vector<SiteSet> sets_;
    std::vector<Book> books_;
    std::vector<SiteKey> corners_;
};

}  // namespace pointcl::nn
