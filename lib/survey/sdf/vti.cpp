#include "survey/sdf/vti.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <utf8.h>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "survey/sdf/grid_plan.hpp"

namespace pointcl::survey {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Any bytes as the value of an XML attribute.
std::string escaped(const std::string& text) {
    std::string valid, safe;
    utf8::replace_invalid(text.begin(), text.end(), std::back_inserter(valid));
    for (const char letter : valid) {
        if (std::string_view("<>&\"'").find(letter) != std::string_view::npos) {
            safe += fmt::format("&#{};", int{letter});
        } else {
            safe += static_cast<unsigned char>(letter) < ' ' ? '_' : letter;  // XML has no control characters
        }
    }
    return safe;
}

const char* vtk_type(DataType type) {
    return type == DataType::float32 ? "Float32" : type == DataType::float64 ? "Float64" : "Int32";
}

std::string header(const Grid& grid, const Columns& columns) {
    std::string arrays;
    std::uint64_t offset = 0;
    for (const Field& column : columns) {
        arrays += fmt::format(
            "        <DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" "
            "offset=\"{}\"/>\n",
            vtk_type(column.type), escaped(column.name), column.components, offset);
        offset += sizeof(std::uint64_t) + column.bytes.size();
    }
    Vector3 steps = steps_of(grid);
    std::ranges::replace(steps, 0.0, 1.0);  // VTK divides by them
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="{0}" Origin="{1}" Spacing="{2}">
    <Piece Extent="{0}">
      <PointData Scalars="{3}">
{4}      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
    _)",
                       fmt::format("0 {} 0 {} 0 {}", grid.shape[0] - 1, grid.shape[1] - 1, grid.shape[2] - 1),
                       fmt::join(grid.bounds.min, " "), fmt::join(steps, " "), escaped(columns.back().name),
                       arrays);
}

/// VTK has x fastest, and we have z. Taking several planes at once uses each cache line whole.
template <class Value>
void append_transposed(io::OutputFile& file, const Grid& grid, const Field& column,
                       const Progress& progress) {
    constexpr std::size_t planes_at_once = 16;
    const auto [nx, ny, nz] = grid.shape;
    const std::size_t parts = column.components;
    const std::span<const Value> values = column.as<Value>();
    std::vector<Value> turned;
    for (std::size_t first = 0; first < nz; first += planes_at_once) {
        report(progress, "write", static_cast<double>(first) / static_cast<double>(nz));
        const std::size_t planes = std::min(planes_at_once, nz - first);
        turned.resize(planes * ny * nx * parts);
        for (std::size_t y = 0; y < ny; ++y) {
            for (std::size_t x = 0; x < nx; ++x) {
                const Value* from = &values[((x * ny + y) * nz + first) * parts];
                for (std::size_t z = 0; z < planes; ++z) {
                    for (std::size_t part = 0; part < parts; ++part)
                        turned[((z * ny + y) * nx + x) * parts + part] = *from++;
                }
            }
        }
        file.append(std::as_bytes(std::span(turned)));
    }
}

}  // namespace

void write_vti(io::OutputFile& file, const Grid& grid, const Columns& columns, const Progress& progress) {
    const auto append_text = [&](std::string_view text) { file.append(std::as_bytes(std::span(text))); };
    append_text(header(grid, columns));
    for (const Field& column : columns) {
        const std::uint64_t bytes = column.bytes.size();
        file.append(std::as_bytes(std::span(&bytes, 1)));
        visit_type(column.type,
                   [&](auto zero) { append_transposed<decltype(zero)>(file, grid, column, progress); });
    }
    append_text("\n  </AppendedData>\n</VTKFile>\n");
}

}  // namespace pointcl::survey
