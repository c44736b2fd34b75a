#include "spatial/radius.hpp"

#include <algorithm>
#include <numeric>

#include <pointcl/radius.hpp>

#include "spatial/neighbor_table.hpp"

namespace pointcl {
namespace {

Kernel radius_kernel(Runtime& runtime, std::string_view name) {
    return runtime.kernel({"spatial/radius.cl"}, name, runtime.tuning().search_group);
}

void launch_for_all_balls(const Search& search, std::string_view name,
                          const std::vector<KernelArgument>& arguments) {
    if (search.queries.size == 0) return;
    const Kernel kernel = radius_kernel(search.runtime(), name);
    // Unlike kNN, a query in a dense region can cost thousands of times what the last one did.
    Pace pace = search.pace(kernel);
    pace.most = 64 * pace.step;
    paced_launches(search.runtime(), search.queries.size, pace,
                   [&](std::size_t begin, std::size_t end) { search.launch(kernel, begin, end, arguments); });
}

Buffer count_in_balls(const Search& search, float radius, std::optional<float> density_factor) {
    Buffer output = search.runtime().allocate(search.queries.size *
                                              (density_factor ? sizeof(float) : sizeof(std::int64_t)));
    launch_for_all_balls(search, "radius_count",
                         {radius, density_factor.has_value(), density_factor.value_or(0), output});
    return output;
}

Array count_neighbors(const Search& search, double radius) {
    const float checked = checked_radius(radius, "radius_count");
    return search.runtime().stage("count", [&] {
        return make_array(
            {search.context, DataType::int64, {search.queries.size}, count_in_balls(search, checked, {})});
    });
}

/// Fills the lists of a search whose counts are known, in launches of bounded size.
class Collector {
public:
    Collector(const Search& search, const std::vector<std::int64_t>& offsets)
        : search_(search),
          offsets_(offsets),
          rows_(search.runtime().download<std::uint32_t>(search.queries.rows, search.queries.size)),
          most_queries_(std::min<std::size_t>(round_up(rows_.size() / 8 + 1, leaf_points), 1 << 18)) {}

    NeighborTable collect(float radius) const {
        std::size_t fullest_leaf = 0;
        for (std::size_t first = 0; first < rows_.size(); first += leaf_points) {
            fullest_leaf = std::max(fullest_leaf, leaf_entries(first));
        }
        const auto total = static_cast<std::size_t>(offsets_.back());
        NeighborTable table(search_.context, {total}, fullest_leaf, 12 * most_queries_);
        const std::size_t units = search_.runtime().device().compute_units();
        const std::size_t most_entries = std::min(table.capacity(), units << 19);
        for (std::size_t begin = 0, end = 0; total > 0 && begin < rows_.size(); begin = end) {
            search_.runtime().report(static_cast<double>(begin) / static_cast<double>(rows_.size()));
            std::size_t entries = 0;
            do {
                entries += leaf_entries(end);
                end = std::min(end + leaf_points, rows_.size());
            } while (end < rows_.size() && end - begin < most_queries_ &&
                     entries + leaf_entries(end) <= most_entries);
            collect_piece(table, radius, begin, end);
        }
        return table;
    }

private:
    [[nodiscard]] NeighborTable::Move list_of(std::size_t position) const {
        const std::int64_t* offset = &offsets_[rows_[position]];
        return {static_cast<std::uint64_t>(offset[0]), static_cast<std::uint64_t>(offset[1] - offset[0])};
    }

    [[nodiscard]] std::size_t leaf_entries(std::size_t first) const {
        std::size_t entries = 0;
        for (std::size_t i = first; i < std::min(first + leaf_points, rows_.size()); ++i)
            entries += list_of(i).count;
        return entries;
    }

    void collect_piece(NeighborTable& table, float radius, std::size_t begin, std::size_t end) const {
        std::vector<NeighborTable::Move> lists;
        std::vector<std::uint64_t> starts;
        std::vector<std::uint32_t> sizes;
        for (std::size_t position = begin, packed = 0; position < end; ++position) {
            const auto list = lists.emplace_back(list_of(position));
            starts.push_back(table.in_pieces() ? packed : list.destination);
            sizes.push_back(static_cast<std::uint32_t>(list.count));
            packed += list.count;
        }
        Runtime& runtime = search_.runtime();
        const Buffer start_buffer = runtime.upload(starts);
        search_.launch(radius_kernel(runtime, "radius_collect"), begin, end,
                       {radius, start_buffer, table.index_buffer(), table.distance_buffer()});
        runtime.launch(radius_kernel(runtime, "sort_rows"), lists.size(),
                       {start_buffer, runtime.upload(sizes), lists.size(), table.index_buffer(),
                        table.distance_buffer()});
        runtime.finish();
        if (table.in_pieces()) table.move_to_host(lists);
    }

    const Search& search_;
    const std::vector<std::int64_t>& offsets_;
    std::vector<std::uint32_t> rows_;
    std::size_t most_queries_;
};

NeighborLists list_neighbors(const Search& search, double radius) {
    const float checked = checked_radius(radius, "radius_search");
    return search.runtime().stage("collect", [&] {
        // The host plans the launches from the counts, so it sums them too.
        std::vector<std::int64_t> offsets(search.queries.size + 1);
        count_neighbors(search, radius).download(std::span(offsets).subspan(1));
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        const Array offset_array = Array::upload(search.context, offsets);
        const NeighborTable table = Collector(search, offsets).collect(checked);
        return NeighborLists(offset_array, table.indices(), table.distances());
    });
}

}  // namespace

Buffer weighted_ball_counts(const Search& search, float radius, float factor) {
    return count_in_balls(search, radius, factor);
}

Buffer mark_sparse_balls(const Search& search, float radius, int enough) {
    Buffer marks = search.runtime().allocate(search.queries.size);
    launch_for_all_balls(search, "mark_sparse_balls", {radius, enough, marks});
    return marks;
}

NeighborLists radius_search(const Index& index, double radius) {
    return list_neighbors(Search(index), radius);
}

NeighborLists radius_search(const Index& index, const PointView& queries, double radius) {
    return list_neighbors(Search(index, queries, "radius_search"), radius);
}

NeighborLists radius_search(const Index& index, const Points& queries, double radius) {
    return list_neighbors(Search(index, queries, "radius_search"), radius);
}

Array radius_count(const Index& index, double radius) {
    return count_neighbors(Search(index), radius);
}

Array radius_count(const Index& index, const PointView& queries, double radius) {
    return count_neighbors(Search(index, queries, "radius_count"), radius);
}

Array radius_count(const Index& index, const Points& queries, double radius) {
    return count_neighbors(Search(index, queries, "radius_count"), radius);
}

}  // namespace pointcl
