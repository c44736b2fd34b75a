#include <pointcl/knn.hpp>

#include <algorithm>

#include "spatial/neighbor_table.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

Neighbors find_neighbors(const Search& search, const KnnOptions& options) {
    require_valid_k(options.k, "knn");
    const float radius = checked_radius(options.radius, "knn");
    const auto k = static_cast<std::size_t>(options.k);
    Runtime& runtime = search.runtime();
    return runtime.stage("knn", [&] {
        NeighborTable table(search.context, {search.queries.size, k}, leaf_points * k, 0);
        if (search.queries.size == 0) return Neighbors(table.indices(), table.distances());
        const Kernel kernel = search.nearest_kernel("spatial/knn.cl", "knn", options.k, options.method, true);
        Pace pace = search.pace(kernel);
        if (table.in_pieces()) {
            pace.most = std::min(pace.most, table.capacity() / k / leaf_points * leaf_points);
            pace.step = std::min(pace.step, pace.most);
        }
        paced_launches(runtime, search.queries.size, pace, [&](std::size_t begin, std::size_t end) {
            search.launch(kernel, begin, end,
                          {k, radius, table.in_pieces(), table.index_buffer(), table.distance_buffer()});
            if (!table.in_pieces()) return;
            std::vector<NeighborTable::Move> moves;
            for (const std::uint32_t row :
                 runtime.download<std::uint32_t>(search.queries.rows, end - begin, begin)) {
                moves.push_back({row * k, k});
            }
            table.move_to_host(moves);
        });
        return Neighbors(table.indices(), table.distances());
    });
}

}  // namespace

Neighbors knn(const Index& index, const KnnOptions& options) {
    return find_neighbors(Search(index), options);
}

Neighbors knn(const Index& index, const PointView& queries, const KnnOptions& options) {
    return find_neighbors(Search(index, queries, "knn"), options);
}

Neighbors knn(const Index& index, const Points& queries, const KnnOptions& options) {
    return find_neighbors(Search(index, queries, "knn"), options);
}

}  // namespace pointcl
