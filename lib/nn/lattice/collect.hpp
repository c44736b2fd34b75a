#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "nn/lattice/site_table.hpp"

namespace pointcl::nn {

/// A kernel that names sites, in any order and with repeats, through kernels/nn/lattice/collect.cl.
struct SiteSource {
    std::string_view file;
    std::string_view kernel;
    std::size_t items = 0;
    std::vector<KernelArgument> arguments;  ///< Those before the collector's.
    std::size_t expected = 0;               ///< Roughly how many sites it names. They are fewer than 2^32.
    std::size_t clouds = 1;
    SiteBox box;              ///< It names none outside.
    std::int32_t corner = 0;  ///< The size of a tetrahedral grid: sites outside it are dropped.
};

/// Each of the source's sites once: through a bitmap if the box is small for so many, or else through a sort.
SiteTable collect_sites(Runtime& runtime, const SiteSource& source);

}  // namespace pointcl::nn
