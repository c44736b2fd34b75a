#include "survey/sdf/results.hpp"

#include <cstring>

#include "sdf/methods.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

/// A LAS field's description holds 32 bytes, and a page knows these results by it.
const char* description_of(const SdfOptions& options) {
    if (sdf::is_vertex_method(options.method)) return "Distance to the mesh's vertices";
    if (options.sign == SdfSign::none) return "Distance to the mesh";
    return options.sign == SdfSign::sheet ? "Signed distance (behind < 0)" : "Signed distance (inside < 0)";
}

void download_closest_points(const SignedDistances& found, const Vector3& scale, Field& column) {
    const std::vector<float> offsets = found.closest_points().download<float>();
    const Vector3& origin = found.origin();
    column.bytes.resize(offsets.size() * sizeof(double));
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        const double coordinate = (origin[i % 3] + offsets[i]) / scale[i % 3];
        std::memcpy(&column.bytes[i * sizeof(double)], &coordinate, sizeof(double));
    }
}

}  // namespace

bool has_sign(const SdfOptions& options) {
    return !sdf::is_vertex_method(options.method) && options.sign != SdfSign::none;
}

Operation sdf_operation(const SdfOptions& options) {
    Operation operation{.needs_index = false,
                        .description = description_of(options),
                        .unit = "{}",
                        .has_picture = true,
                        .diverging = true};
    const auto add = [&](bool is_asked, const char* name, DataType type, std::size_t components,
                         const std::string& description) {
        if (is_asked) operation.columns.push_back({name, type, components, {}, description});
    };
    add(options.gradients, gradient_name, DataType::float32, 3, "Gradient of the distance");
    add(options.closest_points, closest_point_name, DataType::float64, 3, "Closest point of the mesh");
    add(options.triangles, triangle_name, DataType::int32, 1, "Nearest triangle");
    add(options.objects, object_name, DataType::int32, 1, "Nearest mesh");
    add(true, "distance", DataType::float32, 1, operation.description);
    return operation;
}

Columns downloaded(const Run& run, const SignedDistances& found) {
    Columns columns = run.operation.columns;
    for (Field& column : columns) {
        if (column.name == gradient_name) download(found.gradients(), column);
        if (column.name == closest_point_name) download_closest_points(found, run.units.scale, column);
        if (column.name == triangle_name) download(found.triangles(), column);
        if (column.name == object_name) download(found.objects(), column);
    }
    download(found.distances(), columns.back());
    return presented(run, std::move(columns), {});
}

std::size_t peak_result_bytes(const Operation& operation) {
    return 2 * operation.row_bytes();
}

Columns point_fields(Columns columns) {
    Columns fields;
    for (Field& column : columns) {
        if (column.components == 1) {
            fields.push_back(std::move(column));
            continue;
        }
        for (std::size_t axis = 0; axis < 3; ++axis)
            fields.push_back(component_of(column, axis, column.name + '_' + "xyz"[axis]));
    }
    return fields;
}

}  // namespace pointcl::survey
