#pragma once

#include "survey/tiling/tile.hpp"

namespace pointcl::survey {

/// The work of an operation that is no search: it gets each cell of a job in tiles, and fetches the margin
/// that it needs by itself.
class CellWork {
public:
    virtual ~CellWork() = default;

    /// Sees the layout of each input that has points, before anything long. It may throw BadInput.
    virtual void check(const Input& input) const = 0;

    /// How many values the stores keep beside each point, and those of a batch that has its fields.
    [[nodiscard]] virtual std::size_t attributes() const = 0;
    [[nodiscard]] virtual std::vector<float> attributes_of(const Cloud& batch) const = 0;

    /// Comes before the first cell, and again if the job starts over. So many cells are computed at once.
    virtual void begin(Run& run, Catalog& catalog, std::size_t workers) = 0;

    /// Puts the results of the group's points in the cell, and grows its reach. Returns how many tiles it
    /// took.
    virtual std::size_t compute(Catalog& catalog, Group& group, std::size_t device, const Box& cell) = 0;

    /// Sees each batch with its fields before it is written, in order, and may change its results.
    virtual void review(const Input& input, const Cloud& batch, Columns& results) = 0;
};

}  // namespace pointcl::survey
