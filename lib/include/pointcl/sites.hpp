#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <pointcl/array.hpp>
#include <pointcl/batch.hpp>
#include <pointcl/export.hpp>

/// The active sites of a lattice, and the rule books between them. See docs/sites.md.
namespace pointcl {

/// In two dimensions these are the square and the triangular lattice. A tetrahedral grid or filter of size n
/// is the corner of the cubic one whose coordinates sum to less than n.
enum class Lattice { cubic, tetrahedral };

/// A value for each axis, or one for all.
using PerAxis = std::vector<int>;

struct SiteGrid {
    std::size_t dimensions = 3;  ///< From 2 to 4.
    Lattice lattice = Lattice::cubic;
    /// Coordinates run from 0 to size - 1. Without any the grid has no bounds, and they may be negative.
    PerAxis size;

    friend bool operator==(const SiteGrid&, const SiteGrid&) = default;
};

/// The active sites of a batch of clouds: row i of their features belongs to site i. Copies share them.
class POINTCL_API Sites {
public:
    /// From int32 [N, dimensions], in the caller's order. A site outside the grid, or twice in one cloud, is
    /// an error. Without offsets the sites are one cloud.
    explicit Sites(const Array& coordinates, const SiteGrid& grid = {}, const Offsets& offsets = {});

    [[nodiscard]] std::size_t size() const;
    [[nodiscard]] const SiteGrid& grid() const;  ///< Its size is empty, or has a value for each axis.
    [[nodiscard]] const Offsets& offsets() const;
    [[nodiscard]] Array coordinates() const;

    /// Of the clouds of several, in one. They share a grid and a context.
    static Sites join(const std::vector<Sites>& parts);

private:
    friend detail::Access;
    struct Impl;
    explicit Sites(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

enum class OutputSites {
    reached,  ///< Every site of the output's grid that reads an active one: the paper's rule, and spconv's.
    submanifold,  ///< The input's. The stride is 1, and the filter is centred whatever the padding.
    floored,      ///< The input's divided by the stride and rounded down, as in MinkowskiEngine.
};

/// Output site o reads the input at o * stride - padding + tap * dilation. Taps count in C order; a
/// tetrahedral filter skips those outside its corner.
struct Filter {
    PerAxis size = {3};
    PerAxis stride = {1};
    PerAxis padding = {0};
    PerAxis dilation = {1};
    OutputSites sites = OutputSites::reached;

    friend bool operator==(const Filter&, const Filter&) = default;
};

/// The regions of fractional max pooling, on a bounded cubic grid: two sites wide, and one or two apart in a
/// pseudo-random pattern.
struct FractionalFilter {
    PerAxis output_size;  ///< From half of the input's size to one less than it.
    std::uint64_t seed = 0;
};

/// Which input site each tap of each output site reads. Layers share one. Copies share it too.
class POINTCL_API RuleBook {
public:
    RuleBook(const Sites& input, const Filter& filter);
    RuleBook(const Sites& input, const FractionalFilter& filter);

    [[nodiscard]] const Sites& input() const;
    /// New sites ascend by cloud, and then by their coordinates.
    [[nodiscard]] const Sites& output() const;
    [[nodiscard]] std::size_t taps() const;
    [[nodiscard]] std::uint64_t pairs() const;  ///< The taps, of all outputs, that read an active site.
    /// int32 [outputs, taps]: the row of the input that each tap reads, or -1.
    [[nodiscard]] Array rows() const;

    /// The same pairs backwards, each under its own tap: the rule book of an inverse convolution.
    [[nodiscard]] RuleBook inverse() const;

private:
    friend detail::Access;
    struct Impl;
    explicit RuleBook(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

}  // namespace pointcl
