#pragma once

#include <utility>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>

namespace pointcl {

/// All give the same answer.
enum class SortMethod {
    automatic,  ///< Bitonic within one tile of local memory, radix above.
    bitonic,
    radix,
};

struct SortOptions {
    SortMethod method = SortMethod::automatic;
};

class SortedPairs {
public:
    SortedPairs(Array keys, Array values) : keys_(std::move(keys)), values_(std::move(values)) {}

    [[nodiscard]] const Array& keys() const { return keys_; }
    [[nodiscard]] const Array& values() const { return values_; }

private:
    Array keys_;
    Array values_;
};

/// A stable ascending sort of fewer than 2^31 uint32 or uint64 keys, each with a value of any 4-byte type.
POINTCL_API SortedPairs sort_by_key(const Array& keys, const Array& values, const SortOptions& options = {});

}  // namespace pointcl
