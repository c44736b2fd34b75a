#pragma once

// NumPy arrays in and out. What is made here with the GIL may be read without it.

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include <pointcl/array.hpp>
#include <pointcl/batch.hpp>
#include <pointcl/point_view.hpp>

#include "hints.hpp"

namespace pointcl::python {

nb::module_ numpy();

/// A NumPy array's memory, which it keeps alive.
struct HostArray {
    explicit HostArray(nb::object source);
    /// A new array, whose values are not set.
    HostArray(DataType type, const Shape& dimensions);

    /// An array in C order of a type that holds the values: floats may round, and integers must fit.
    /// `name` is the argument's, for messages.
    static HostArray converted(nb::handle values, DataType type, std::string_view name);

    /// Of an array in C order.
    template <class T>
    [[nodiscard]] std::span<T> values() const {
        return {reinterpret_cast<T*>(data), bytes / sizeof(T)};
    }
    template <class T>
    [[nodiscard]] Array upload(const Context& context) const {
        if (shape.empty()) refuse("an array is needed, and not a single number");
        return Array::upload(context, values<const T>(), shape);
    }

    nb::object object;
    std::byte* data = nullptr;
    std::size_t bytes = 0;
    Shape shape;
    std::vector<std::ptrdiff_t> strides;
};

inline HostArray floats(nb::handle values, std::string_view name) {
    return HostArray::converted(values, DataType::float32, name);
}

/// Rows [..., N, C] as floats. Wider values lose each column's median first, so that differences stay
/// precise.
HostArray centred_floats(nb::handle values, std::string_view name);

/// One cloud [N, 3], or where `may_be_batch` also equal clouds [B, N, 3]. One cloud of floats or doubles is
/// borrowed whatever its strides.
class PointArray {
public:
    PointArray(nb::handle points, std::string_view name, bool may_be_batch = false);

    [[nodiscard]] PointView view() const;
    [[nodiscard]] Batch upload_unshifted(const Context& context) const;
    /// Each cloud about an origin of its own. Those that `origins` lacks are chosen, and added to it.
    [[nodiscard]] Batch upload_shifted(const Context& context, std::vector<Vector3>& origins) const;

    [[nodiscard]] bool is_single() const { return is_single_; }
    [[nodiscard]] bool is_batch() const { return is_batch_; }
    [[nodiscard]] std::size_t clouds() const { return clouds_; }
    [[nodiscard]] std::size_t cloud_size() const { return cloud_size_; }

private:
    [[nodiscard]] PointView view(std::size_t first, std::size_t count) const;

    bool is_batch_ = false;
    bool is_single_ = false;
    std::size_t clouds_ = 1;
    std::size_t cloud_size_ = 0;
    HostArray rows_;
};

Offsets equal_offsets(std::size_t clouds, std::size_t cloud_size);

Vector3 vector3(nb::handle values, std::string_view name);

HostArray download(const Array& array);

inline nb::object to_numpy(const Array& array) {
    return download(array).object;
}

inline nb::object to_numpy(DataType type, const Shape& shape, const void* values) {
    const HostArray copy(type, shape);
    if (copy.bytes > 0) std::memcpy(copy.data, values, copy.bytes);
    return copy.object;
}

}  // namespace pointcl::python
