#pragma once

#include "spatial/index.hpp"

namespace pointcl {

/// The valid points of an index, with each set of coincident ones counted once.
class DistinctPoints {
public:
    DistinctPoints(Runtime& runtime, const Leaves& all);

    [[nodiscard]] std::size_t size() const { return size_; }

    /// A tree over them alone, whose rows run from 0 to size().
    [[nodiscard]] Tree tree() const;

    /// Turns a float for each row of that tree into one for each of the caller's rows.
    [[nodiscard]] Buffer spread(const Buffer& values) const;

    /// A byte for each of the caller's rows: 1 where an earlier row holds the same point.
    [[nodiscard]] Buffer copies() const;

private:
    Runtime& runtime_;
    const Leaves& all_;
    Buffer ranks_;  ///< How many distinct points precede each position.
    std::size_t size_ = 0;
};

}  // namespace pointcl
