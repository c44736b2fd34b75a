// Point and mesh files. pointcl/_cloud.py gives the results their public form.

#include <tuple>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <pointcl/io.hpp>
#include <pointcl/mesh_file.hpp>

#include "arrays.hpp"

namespace pointcl::python {
namespace {

using std::filesystem::path;

struct Details {
    std::shared_ptr<const FormatDetails> held;
};

/// Name, stored values, description, scale and offset. A file's text need not be UTF-8.
using Column = std::tuple<nb::bytes, AnyArray, nb::bytes, double, double>;

nb::bytes bytes_of(const std::string& text) {
    return nb::bytes(text.data(), text.size());
}

std::string text_of(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

Column to_column(Field field) {
    const Shape shape = field.components == 1 ? Shape{field.size()} : Shape{field.size(), field.components};
    return {bytes_of(field.name), to_numpy(field.type, shape, field.bytes.data()),
            bytes_of(field.description), field.scale, field.offset};
}

DataType type_of(nb::handle values, const std::string& field) {
    const nb::str name(values.attr("dtype").attr("name"));
    using enum DataType;
    for (const DataType type : {int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64}) {
        if (name_of(type) == name.c_str()) return type;
    }
    refuse("the field '{}' holds {}, which no point file can store", field, name.c_str());
}

Field to_field(const Column& column, std::size_t points) {
    const auto& [name, values, description, scale, offset] = column;
    Field field{.name = text_of(name), .description = text_of(description), .scale = scale, .offset = offset};
    field.type = type_of(values, field.name);
    const HostArray array = HostArray::converted(values, field.type, field.name);
    if (array.shape.size() == 2) field.components = array.shape[1];
    if (array.shape.empty() || array.shape.size() > 2 || array.shape[0] != points || field.components == 0) {
        refuse("the field '{}' must have a value or a row for each of {} points, and has the shape {}",
               field.name, points, nb::repr(values.attr("shape")).c_str());
    }
    field.bytes.assign(array.data, array.data + array.bytes);
    return field;
}

std::tuple<Float64, std::vector<Column>, Crs, Details> read_points(const path& file,
                                                                   const std::string& format,
                                                                   const std::vector<std::string>& columns,
                                                                   bool coordinates_only) {
    Cloud cloud = released([&] {
        return io::read(file, {format, columns, coordinates_only, as_python_warnings(), until_interrupted()});
    });
    std::vector<Column> fields;
    fields.reserve(cloud.fields.size());
    for (Field& field : cloud.fields) fields.push_back(to_column(std::move(field)));
    return {to_numpy(DataType::float64, {cloud.size(), 3}, cloud.xyz.data()), fields, cloud.crs,
            Details{cloud.details}};
}

void write_points(const path& file, const ArrayLike& xyz, const std::vector<Column>& fields, const Crs& crs,
                  const std::optional<Details>& details, const std::string& format, bool ascii) {
    const PointArray array(xyz, "the points");
    const PointView points = array.view();
    Cloud cloud{.crs = crs, .details = details ? details->held : nullptr};
    for (const Column& column : fields) cloud.fields.push_back(to_field(column, points.size()));
    run_released([&] {
        cloud.xyz.resize(3 * points.size());
        for (std::size_t row = 0; row < points.size(); ++row)
            std::ranges::copy(points[row], &cloud.xyz[3 * row]);
        io::write(file, cloud,
                  {.format = format,
                   .ascii = ascii,
                   .warn = as_python_warnings(),
                   .progress = until_interrupted()});
    });
}

std::optional<std::tuple<double, double, double>> metres_per_unit(const Crs& crs, const ArrayLike& xyz,
                                                                  const std::string& unit) {
    const PointArray points(xyz, "the points");
    const io::Units units = released([&] {
        Extent extent;
        if (crs.geographic) extent.add(points.view());
        return io::resolve_units(crs, extent.box, unit, as_python_warnings());
    });
    if (!units.metres) return std::nullopt;
    return std::tuple_cat(units.scale);
}

std::tuple<Float64, Int32> read_mesh(const path& file, const std::string& format) {
    const Mesh mesh = released([&] { return io::read_mesh(file, {format, as_python_warnings()}); });
    return {to_numpy(DataType::float64, {mesh.vertices.size(), 3}, mesh.vertices.data()),
            to_numpy(DataType::int32, {mesh.triangles.size(), 3}, mesh.triangles.data())};
}

void bind_crs(nb::module_& module) {
    using State = std::tuple<nb::bytes, nb::bytes, bool, std::optional<Vector3>>;
    nb::class_<Crs>(module, "Crs", "What a file says about its coordinate reference system.")
        .def(nb::init<>(), "No CRS.")
        .def_prop_ro(
            "name", [](const Crs& crs) { return readable(crs.name); }, "Empty when the file has no CRS.")
        .def_prop_ro(
            "wkt", [](const Crs& crs) { return readable(crs.wkt); }, "Empty when it is not known.")
        .def_ro("geographic", &Crs::geographic, "The file claims that x and y are degrees.")
        .def("__repr__", [](const Crs& crs) { return readable(fmt::format("<Crs '{}'>", crs.name)); })
        .def("__getstate__",
             [](const Crs& crs) {
                 return State(bytes_of(crs.name), bytes_of(crs.wkt), crs.geographic, crs.metres_per_unit);
             })
        .def("__setstate__", [](Crs* self, const State& state) {
            const auto& [name, wkt, geographic, scale] = state;
            new (self) Crs{text_of(name), text_of(wkt), geographic, scale};
        });
}

}  // namespace

void bind_files(nb::module_& module) {
    bind_crs(module);
    nb::class_<Details>(module, "FormatDetails",
                        "What a writer of the same format needs, such as LAS records.")
        .def("__deepcopy__", [](const Details& details, const Hinted<"object">&) { return details; })
        .def("__reduce__", [](const Details&) -> nb::str {
            throw nb::type_error(
                "a cloud from read() holds its file's header, which cannot be pickled; "
                "pass Cloud(cloud.xyz, cloud.fields, crs=cloud.crs) instead");
        });
    module.def("read_points", read_points);
    module.def("write_points", write_points, "path"_a, "xyz"_a, "fields"_a, "crs"_a, "details"_a.none(),
               "format"_a, "ascii"_a);
    module.def("write_file", [](const path& file, const nb::bytes& data) {
        const auto bytes = std::as_bytes(std::span(data.c_str(), data.size()));
        run_released([&] {
            io::OutputFile output(file);
            output.append(bytes);
            output.commit();
        });
    });
    module.def("check_writable", [](const path& file) { std::ignore = io::OutputFile(file); });
    module.def("metres_per_unit", metres_per_unit);
    module.def("read_mesh", read_mesh, "path"_a, nb::kw_only(), "format"_a = "",
               "The vertices (V, 3) and triangles (T, 3) of an OBJ, STL, PLY, OFF, glTF or other mesh file.");
}

}  // namespace pointcl::python
