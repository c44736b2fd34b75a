#pragma once

#include <cstddef>
#include <optional>

#include <pointcl/context.hpp>

namespace pointcl {

/// The choices that fit one kernel source to a device. None changes an answer beyond rounding.
struct Tuning {
    std::size_t lanes;             ///< Queries that one work-item serves: 1 or 8.
    std::size_t group;             ///< Work-group size of kernels that do little for each item.
    std::size_t search_group;      ///< Work-group size of kernels whose items run long loops.
    std::size_t run_length;        ///< Values that one work-item takes in turn in a reduction or a scan.
    std::size_t radix_bits;        ///< The widest digit of the radix sort.
    std::size_t radix_run;         ///< The least number of keys that one work-item of the radix sort takes.
    std::size_t extra_leaves = 0;  ///< On each side of those that a search takes before it walks the tree.
    std::optional<bool> uses_clblast;  ///< By default on a GPU alone.
    std::size_t profile = 0;           ///< 1 waits for each kernel, and times it as a stage of its own.
};

/// The device's defaults, changed by what is stored for it, and then by the options.
Tuning choose_tuning(const Device& device, const ContextOptions& options);

}  // namespace pointcl
