// KDTree.query's answer in SciPy's form: wide types, a strict bound, and n for what is missing.

#include <cmath>
#include <future>
#include <tuple>

#include <nanobind/stl/tuple.h>

#include <pointcl/knn.hpp>

#include "arrays.hpp"
#include "search.hpp"

namespace pointcl::python {
namespace {

/// Downloads into the start of the table's own memory, and spreads the rows out from the end. That spares the
/// pages of a second table. `own` gives a first column, if the rows lack their queries.
template <class Narrow, class Wide>
void widen(const Array& found, const HostArray& table, Wide missing, Wide (*own)(std::size_t), auto is_kept) {
    found.download(table.values<Narrow>().first(found.size()));
    const std::size_t length = found.shape()[1], width = table.shape[1], step = 4096 / length + 1;
    std::vector<Narrow> narrow(step * length);
    for (std::size_t end = table.shape[0], begin = end; end > 0; end = begin) {
        begin -= std::min(step, end);
        std::memcpy(narrow.data(), table.data + begin * length * sizeof(Narrow),
                    (end - begin) * length * sizeof(Narrow));
        for (std::size_t row = begin; row < end; ++row) {
            Wide* const first = &table.values<Wide>()[row * width];
            Wide* next = first;
            if (own) *next++ = own(row);
            const Narrow* values = &narrow[(row - begin) * length];
            next = std::transform(values, values + length, next,
                                  [&](Narrow value) { return is_kept(value) ? Wide(value) : missing; });
            std::fill(next, first + width, missing);
        }
    }
}

/// Without queries they are the points themselves, each its own nearest. That needs no second sort.
std::tuple<Float64, Int64> query(const ScaledIndex& searched, const ArrayLike& queries, std::size_t k,
                                 double bound) {
    const Index& index = searched.index;
    const bool is_self = queries.is_none();
    const std::optional<PointArray> asked = is_self ? std::nullopt : std::optional(PointArray(queries, "x"));
    const std::size_t points = index.size(), wanted = std::clamp<std::size_t>(points, 1, k);
    if (wanted > max_k) refuse("k must be at most {}, not {}", max_k, k);
    const KnnOptions options{.k = static_cast<int>(wanted) - is_self, .radius = std::max(bound, 0.0)};
    const Neighbors found =
        released([&] { return asked ? knn(index, asked->view(), options) : knn(index, options); });

    const Shape shape{found.indices().shape()[0], k};
    const HostArray distances(DataType::float64, shape), indices(DataType::int64, shape);
    run_released([&] {
        auto others = std::async(std::launch::async, [&] {
            widen<float, double>(found.distances(), distances, INFINITY,
                                 is_self ? +[](std::size_t) { return 0.0; } : nullptr,
                                 [bound](float distance) { return distance < bound; });
        });
        widen<std::int32_t, std::uint64_t>(
            found.indices(), indices, points,
            is_self ? +[](std::size_t row) { return std::uint64_t{row}; } : nullptr,
            [](std::int32_t row) { return row >= 0; });
        others.get();
        const auto lengths = distances.values<const double>();
        for (std::size_t i = 0; std::isfinite(bound) && i < lengths.size(); ++i) {
            if (std::isinf(lengths[i])) indices.values<std::uint64_t>()[i] = points;
        }
    });
    return {distances.object, indices.object};
}

}  // namespace

void bind_kdtree(nb::module_& module) {
    module.def("knn_as_scipy", query, "index"_a, "queries"_a.none(), "k"_a, "bound"_a);
}

}  // namespace pointcl::python
