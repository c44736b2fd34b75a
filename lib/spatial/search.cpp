#include "spatial/search.hpp"

#include <algorithm>
#include <bit>

#include <pointcl/knn.hpp>

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

/// Each capacity is a compilation, so the longer lists serve a range of k.
std::size_t list_capacity(std::size_t k) {
    if (k <= 16) return k;
    return k <= 40 ? round_up(k, 4) : round_up(k, std::bit_ceil(k) / 4);
}

std::size_t batch_size(std::size_t capacity) {
    return capacity <= 16 ? leaf_points : std::max<std::size_t>(16, std::bit_ceil(capacity) / 4);
}

}  // namespace

Search::Search(Context owner, const Tree& searched)
    : context(std::move(owner)), tree(searched), queries(searched.leaves), is_self(true) {
    require_short_loops(runtime(), tree.leaves.size, 0);
}

Search::Search(const Index& index) : Search(parts_of(index).context, parts_of(index).tree) {
    reach = parts_of(index).reach;
}

Search::Search(const Index& index, const Points& separate, std::string_view operation) : Search(index) {
    require_same_context(context, context_of(separate.xyz()), operation);
    queries = runtime().stage("index", [&] { return sort_into_leaves(separate, index.origin()); });
    is_self = false;
}

Search::Search(const Index& index, const PointView& separate, std::string_view operation)
    : Search(index, Points(parts_of(index).context, separate, index.origin()), operation) {}

void Search::launch(const Kernel& kernel, std::size_t begin, std::size_t end,
                    const std::vector<KernelArgument>& arguments) const {
    std::vector<KernelArgument> all{tree.leaves.coordinates,
                                    tree.nodes,
                                    tree.level_starts,
                                    tree.levels,
                                    tree.leaves.valid,
                                    tree.leaves.rows,
                                    queries.coordinates,
                                    queries.rows,
                                    queries.valid,
                                    is_self,
                                    begin,
                                    end,
                                    reach ? *reach : Buffer()};
    all.insert(all.end(), arguments.begin(), arguments.end());
    runtime().launch(kernel, divide_up(end - begin, runtime().tuning().lanes), all);
}

void Search::launch_all(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const {
    paced_launches(runtime(), queries.size, pace(kernel),
                   [&](std::size_t begin, std::size_t end) { launch(kernel, begin, end, arguments); });
}

Pace Search::pace(const Kernel& kernel) const {
    // The cost of a query can jump where a sparse region meets a dense one, hence a cap as well as the clock.
    const std::size_t units = runtime().device().compute_units();
    const std::size_t step = round_up(4 * units * kernel.group * runtime().tuning().lanes, leaf_points);
    return {step, round_up(65536 * units, step)};
}

Kernel Search::nearest_kernel(std::string_view file, std::string_view name, int k, SearchMethod method,
                              bool with_positions) const {
    require_short_loops(runtime(), tree.leaves.size, k);
    if (reach) *reach = runtime().allocate(queries.size * sizeof(float));
    const Program program{file,
                          fmt::format("-DWITH_POSITIONS={:d} -DBRUTE={:d} -DEXTRA_LEAVES={}", with_positions,
                                      method == SearchMethod::brute, runtime().tuning().extra_leaves)};
    return list_kernel(runtime(), program, name, k);
}

Kernel list_kernel(Runtime& runtime, Program program, std::string_view name, std::size_t k) {
    const Tuning& tuning = runtime.tuning();
    const std::size_t capacity = list_capacity(k);
    // CPU drivers keep a whole group's private arrays on one thread's stack.
    const std::size_t group =
        std::clamp<std::size_t>(16384 / (capacity * tuning.lanes), 1, tuning.search_group);
    program.defines += fmt::format(" -DCAPACITY={} -DBATCH={}", capacity, batch_size(capacity));
    return runtime.kernel(program, name, group);
}

void require_short_loops(const Runtime& runtime, std::size_t points, std::size_t k) {
    constexpr std::size_t most_points = 2048, most_k = 48;
    if (!runtime.quirks().cuts_long_loops || (points <= most_points && k <= most_k)) return;
    fail(ErrorCode::unsupported,
         "{} cuts long loops short, so it searches at most {} points with k up to {}: "
         "choose another device",
         runtime.device().name(), most_points, most_k);
}

void require_valid_k(int k, std::string_view operation) {
    if (k < 1 || k > max_k)
        fail(ErrorCode::invalid_argument, "{}: k must be from 1 to {}, not {}", operation, max_k, k);
}

float checked_radius(double radius, std::string_view operation) {
    if (!(radius >= 0))
        fail(ErrorCode::invalid_argument, "{}: the radius must be 0 or more, not {}", operation, radius);
    return static_cast<float>(radius);
}

}  // namespace pointcl
