#pragma once

#include <mutex>

#include "survey/tiling/store.hpp"

namespace pointcl::survey {

/// The results of one input in the temporary file. Tiles put them in any order, and they come out in the
/// input's, a batch at a time.
class Results {
public:
    Results(Scratch& scratch, const Operation& operation, std::uint64_t rows, std::size_t batch_rows);

    /// Takes the rows of `columns` from `first` on, for records of this input. With a `step` of 0 they all
    /// get the same. Each point may be put once, from any thread.
    void put(std::span<const Record> records, const Columns& columns, std::size_t first,
             std::size_t step = 1);

    /// Points that were never put are invalid.
    [[nodiscard]] Columns batch(std::size_t number, std::size_t rows) const;

private:
    const Operation& operation_;
    std::size_t batch_rows_;
    std::size_t entry_bytes_;  ///< A row within its batch, then its values.
    Scratch::Block block_;
    std::mutex mutex_;
    std::vector<std::size_t> filled_;
};

}  // namespace pointcl::survey
