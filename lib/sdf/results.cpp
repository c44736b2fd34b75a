#include "sdf/results.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "runtime/host_memory.hpp"

namespace pointcl {

using sdf::Results;

struct SignedDistances::Impl {
    std::array<std::optional<Array>, Results::columns> arrays;
    Vector3 origin;

    [[nodiscard]] const Array& array(Results::Column column, std::string_view name) const {
        if (!arrays[column]) fail(ErrorCode::invalid_argument, "SdfOptions::{} was not set", name);
        return *arrays[column];
    }
};

const Array& SignedDistances::distances() const {
    return *impl_->arrays[Results::distances];
}
const Array& SignedDistances::gradients() const {
    return impl_->array(Results::gradients, "gradients");
}
const Array& SignedDistances::closest_points() const {
    return impl_->array(Results::closest_points, "closest_points");
}
const Array& SignedDistances::triangles() const {
    return impl_->array(Results::triangles, "triangles");
}
const Array& SignedDistances::objects() const {
    return impl_->array(Results::objects, "objects");
}
const Vector3& SignedDistances::origin() const {
    return impl_->origin;
}

namespace sdf {
namespace {

constexpr std::array<std::size_t, Results::columns> sample_bytes{4, 4, 4, 12, 12};

}  // namespace

Results::Results(Context context, const Samples& samples, const SdfOptions& options)
    : context_(std::move(context)),
      shape_(samples.shape),
      layer_size_(samples.size[1] * samples.size[2]),
      piece_layers_(samples.size[0]),
      wanted_{true, options.triangles, options.objects, options.gradients, options.closest_points} {
    Runtime& runtime = runtime_of(context_);
    std::array<std::size_t, columns> bytes{};
    std::size_t all_bytes = 0;
    for (std::size_t column = 0; column < columns; ++column) {
        const bool is_needed = column <= objects && std::ranges::count(wanted_, true) > 1;
        if (wanted_[column] || is_needed) all_bytes += bytes[column] = sample_bytes[column];
    }
    const std::size_t room =
        std::min({runtime.free_memory() / all_bytes, runtime.largest_buffer() / std::ranges::max(bytes),
                  std::size_t{INT32_MAX} / 8});
    const bool in_pieces = samples.count() > room;
    if (in_pieces) {
        constexpr std::size_t ample = 1 << 24;
        piece_layers_ = std::max<std::size_t>(1, std::min(room, ample) / layer_size_);
        if (piece_layers_ > 8) piece_layers_ -= piece_layers_ % 8;  // whole packets
        if (layer_size_ > INT32_MAX / 8 && !samples.points)
            fail(ErrorCode::unsupported, "a layer of the grid {} has more than 2^28 samples", shape_);
        runtime.require_memory(layer_size_ * all_bytes, fmt::format("distances of shape {}", shape_));
    }
    // One block, so that results beyond the host's memory are refused before any work.
    std::size_t spilled_bytes = 0;
    for (std::size_t column = 0; column < columns; ++column)
        spilled_bytes += wanted_[column] ? bytes[column] : 0;
    const auto block =
        allocate_host_memory(piece_layers_ < samples.size[0] ? samples.count() * spilled_bytes : 0);
    for (std::size_t column = 0, offset = 0; column < columns; ++column) {
        if (block && wanted_[column]) {
            spilled_[column] = {block, block.get() + offset};
            offset += samples.count() * bytes[column];
        }
        buffers_[column] = runtime.allocate(piece_layers_ * layer_size_ * bytes[column]);
    }
}

void Results::keep(std::size_t first_layer, std::size_t layers) {
    for (std::size_t column = 0; column < columns; ++column) {
        if (!spilled_[column]) continue;
        const std::size_t layer_bytes = layer_size_ * sample_bytes[column];
        runtime_of(context_).read(buffers_[column], 0, layers * layer_bytes,
                                  spilled_[column].get() + first_layer * layer_bytes);
    }
}

SignedDistances Results::finish(const Vector3& origin) const {
    auto parts = std::make_shared<detail::Access::Impl<SignedDistances>>();
    parts->origin = origin;
    for (std::size_t column = 0; column < columns; ++column) {
        if (!wanted_[column]) continue;
        Shape shape = shape_;
        if (column >= gradients) shape.push_back(3);
        const DataType type = column == triangles || column == objects ? DataType::int32 : DataType::float32;
        parts->arrays[column] = make_array(
            {context_, type, shape, spilled_[column] ? Buffer() : buffers_[column], spilled_[column]});
    }
    return detail::Access::wrap<SignedDistances>(std::move(parts));
}

}  // namespace sdf
}  // namespace pointcl
