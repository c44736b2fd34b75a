#pragma once

#include <string>

#include <pointcl/sort.hpp>

#include "runtime/runtime.hpp"

namespace pointcl {

/// Keys of uint32 or uint64, each with a uint32 value.
struct Pairs {
    Buffer keys;
    Buffer values;
    std::size_t count = 0;
    DataType key_type = DataType::uint64;
    std::size_t key_bits = 64;  ///< All higher bits are zero.
};

/// The -D option that names a key type to a kernel.
inline std::string key_define(DataType key_type) {
    return key_type == DataType::uint32 ? "-DKEY=uint" : "-DKEY=ulong";
}

/// Sorts by key, and may swap the buffers for others. The values of equal keys must ascend already: then
/// both methods are stable.
void sort_pairs(Runtime& runtime, Pairs& pairs, SortMethod method = SortMethod::automatic);

/// How many pairs the bitonic sort holds in local memory.
std::size_t bitonic_tile(const Runtime& runtime);
void bitonic_sort(Runtime& runtime, const Pairs& pairs);
void radix_sort(Runtime& runtime, Pairs& pairs);

}  // namespace pointcl
