#pragma once

#include <string_view>
#include <vector>

#include <pointcl/index.hpp>

#include "runtime/paced_launches.hpp"
#include "spatial/index.hpp"

namespace pointcl {

/// A tree and the queries that are put to it: what all search kernels share.
struct Search {
    Context context;
    Tree tree;
    Leaves queries;
    bool is_self = false;
    std::shared_ptr<Buffer> reach;  ///< If set, it gets each query's k-th distance.

    /// Each point of the tree asks for its neighbours.
    Search(Context owner, const Tree& searched);
    explicit Search(const Index& index);
    Search(const Index& index, const Points& separate, std::string_view operation);
    Search(const Index& index, const PointView& separate, std::string_view operation);

    [[nodiscard]] Runtime& runtime() const { return runtime_of(context); }

    /// Launches a kernel for the queries at [begin, end). `arguments` follow its SEARCH_PARAMETERS.
    void launch(const Kernel& kernel, std::size_t begin, std::size_t end,
                const std::vector<KernelArgument>& arguments) const;

    /// The same for all queries, in paced launches.
    void launch_all(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const;

    [[nodiscard]] Pace pace(const Kernel& kernel) const;

    /// A kernel that includes nearest.cl, specialised for k.
    [[nodiscard]] Kernel nearest_kernel(std::string_view file, std::string_view name, int k,
                                        SearchMethod method, bool with_positions) const;
};

/// A kernel that includes nearest_list.cl, with a list that holds k.
Kernel list_kernel(Runtime& runtime, Program program, std::string_view name, std::size_t k);

/// Throws past the sizes at which a driver that cuts loops short would give wrong answers without a word.
void require_short_loops(const Runtime& runtime, std::size_t points, std::size_t k);

void require_valid_k(int k, std::string_view operation);

/// A radius as kernels take it. Throws if it is negative or NaN.
float checked_radius(double radius, std::string_view operation);

}  // namespace pointcl
