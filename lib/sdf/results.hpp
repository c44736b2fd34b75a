#pragma once

#include <pointcl/sdf.hpp>

#include "sdf/samples.hpp"

namespace pointcl::sdf {

/// The arrays that a query fills. If they do not fit the device, they are held on the host, and the buffers
/// take a piece of the samples' first axis at a time.
class Results {
public:
    enum Column { distances, triangles, objects, gradients, closest_points, columns };

    Results(Context context, const Samples& samples, const SdfOptions& options);

    [[nodiscard]] std::size_t piece_layers() const { return piece_layers_; }
    /// Empty where it is neither wanted nor needed for another.
    [[nodiscard]] const Buffer& buffer(Column column) const { return buffers_[column]; }

    /// Takes what the buffers hold as these layers of the first axis.
    void keep(std::size_t first_layer, std::size_t layers);

    [[nodiscard]] SignedDistances finish(const Vector3& origin) const;

private:
    Context context_;
    Shape shape_;
    std::size_t layer_size_;
    std::size_t piece_layers_;
    std::array<bool, columns> wanted_;
    std::array<Buffer, columns> buffers_;
    std::array<std::shared_ptr<std::byte>, columns> spilled_;
};

}  // namespace pointcl::sdf
