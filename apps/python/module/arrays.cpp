#include "arrays.hpp"

#include <fmt/ranges.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace pointcl::python {
namespace {

nb::object numbers(nb::handle values, std::string_view name, std::string_view kinds) {
    nb::object array = numpy().attr("asarray")(values);
    const nb::str kind(array.attr("dtype").attr("kind"));
    if (kinds.find(kind.c_str()) == std::string_view::npos && nb::cast<std::size_t>(array.attr("size")) > 0) {
        refuse("{} must hold {}, not {}", name, kinds.ends_with('f') ? "real numbers" : "integers",
               nb::str(nb::handle(array.attr("dtype"))).c_str());
    }
    // Conversion drops a mask, and would use what lies under it.
    if (nb::hasattr(values, "mask") && nb::cast<bool>(numpy().attr("ma").attr("is_masked")(values))) {
        refuse("{} has masked values: fill them, for example with NaN", name);
    }
    return array;
}

bool has_type(nb::handle array, const char* type) {
    return array.attr("dtype").equal(numpy().attr("dtype")(type));
}

HostArray coordinates(nb::handle points, std::string_view name) {
    nb::object array = numbers(points, name, "iuf");
    const bool usable = has_type(array, "float32") || has_type(array, "float64");
    return HostArray(usable ? array : array.attr("astype")("float64"));
}

template <class T>
PointView view_of(const HostArray& rows, std::size_t first, std::size_t count) {
    const std::byte* const start = rows.data + static_cast<std::ptrdiff_t>(first) * rows.strides[0];
    const auto column = [&](std::ptrdiff_t axis) {
        return reinterpret_cast<const T*>(start + axis * rows.strides[1]);
    };
    return PointView(column(0), column(1), column(2), count, rows.strides[0]);
}

template <class T>
void download_as(const Array& array, const HostArray& result) {
    run_released([&] { array.download(result.values<T>()); });
}

}  // namespace

nb::module_ numpy() {
    return nb::module_::import_("numpy");
}

// The buffer protocol counts strides in bytes, so it also describes the fields of packed records.
HostArray::HostArray(nb::object source) : object(std::move(source)) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_STRIDES) != 0) throw nb::python_error();
    data = static_cast<std::byte*>(buffer.buf);
    bytes = static_cast<std::size_t>(buffer.len);
    shape.assign(buffer.shape, buffer.shape + buffer.ndim);
    strides.assign(buffer.strides, buffer.strides + buffer.ndim);
    PyBuffer_Release(&buffer);
}

HostArray::HostArray(DataType type, const Shape& dimensions)
    : HostArray(numpy().attr("empty")(dimensions, name_of(type))) {}

HostArray HostArray::converted(nb::handle values, DataType type, std::string_view name) {
    const bool is_float = type == DataType::float32 || type == DataType::float64;
    const nb::object given = numbers(values, name, is_float ? "biuf" : "iu");
    nb::object array = numpy().attr("require")(given, name_of(type), "CA");
    if (!is_float && !nb::cast<bool>(numpy().attr("array_equal")(given, array))) {
        refuse("{} has a value that does not fit {}", name, name_of(type));
    }
    return HostArray(std::move(array));
}

HostArray centred_floats(nb::handle values, std::string_view name) {
    const nb::object array = numbers(values, name, "biuf");
    const bool has_rows =
        nb::cast<int>(array.attr("ndim")) >= 2 && nb::cast<std::size_t>(array.attr("size")) > 0;
    if (!has_rows || has_type(array, "float32")) return floats(array, name);
    const nb::object masks = numpy().attr("ma"), wide = array.attr("astype")("float64");
    const nb::object middle =
        masks.attr("median")(masks.attr("masked_invalid")(wide), -2, "keepdims"_a = true);
    return floats(wide - middle.attr("filled")(0), name);
}

PointArray::PointArray(nb::handle points, std::string_view name, bool may_be_batch)
    : rows_(coordinates(points, name)) {
    const Shape shape = rows_.shape;
    is_batch_ = may_be_batch && shape.size() == 3;
    is_single_ = has_type(rows_.object, "float32");
    if ((shape.size() != 2 && !is_batch_) || shape.back() != 3) {
        refuse("{} must have the shape (N, 3){}, not ({})", name, may_be_batch ? " or (B, N, 3)" : "",
               fmt::join(shape, ", "));
    }
    cloud_size_ = shape[shape.size() - 2];
    if (!is_batch_) return;
    clouds_ = shape[0];
    rows_ = HostArray(rows_.object.attr("reshape")(shape[0] * shape[1], 3));
}

PointView PointArray::view() const {
    return view(0, rows_.shape[0]);
}

PointView PointArray::view(std::size_t first, std::size_t count) const {
    return is_single_ ? view_of<float>(rows_, first, count) : view_of<double>(rows_, first, count);
}

Batch PointArray::upload_unshifted(const Context& context) const {
    return {Points(context, view(), {}), equal_offsets(clouds_, cloud_size())};
}

Batch PointArray::upload_shifted(const Context& context, std::vector<Vector3>& origins) const {
    const auto shifted = [&](std::size_t cloud) {
        const PointView own = view(cloud * cloud_size(), cloud_size());
        if (cloud < origins.size()) return Points(context, own, origins[cloud]);
        Points points(context, own);
        origins.push_back(points.origin());
        return points;
    };
    if (clouds_ == 1) return shifted(0);
    std::vector<float> offsets(3 * rows_.shape[0]);
    for (std::size_t cloud = 0; cloud < clouds_; ++cloud) {
        shifted(cloud).xyz().download(std::span(offsets).subspan(3 * cloud * cloud_size(), 3 * cloud_size()));
    }
    return {Points(Array::upload(context, offsets, {rows_.shape[0], 3})),
            equal_offsets(clouds_, cloud_size())};
}

Offsets equal_offsets(std::size_t clouds, std::size_t cloud_size) {
    Offsets offsets;
    for (std::size_t cloud = 0; cloud <= clouds; ++cloud) {
        offsets.push_back(static_cast<std::int64_t>(cloud * cloud_size));
    }
    return offsets;
}

Vector3 vector3(nb::handle values, std::string_view name) {
    const HostArray array = HostArray::converted(values, DataType::float64, name);
    if (array.shape != Shape{3}) refuse("{} must be three numbers", name);
    const auto xyz = array.values<const double>();
    return {xyz[0], xyz[1], xyz[2]};
}

HostArray download(const Array& array) {
    HostArray result(array.type(), array.shape());
    switch (array.type()) {
        case DataType::uint8:
            download_as<std::uint8_t>(array, result);
            break;
        case DataType::int32:
            download_as<std::int32_t>(array, result);
            break;
        case DataType::int64:
            download_as<std::int64_t>(array, result);
            break;
        default:
            download_as<float>(array, result);
    }
    return result;
}

}  // namespace pointcl::python
