#include <algorithm>
#include <array>
#include <string>

#include "core/fail.hpp"
#include "io/array/array.hpp"
#include "io/e57/e57.hpp"
#include "io/format.hpp"
#include "io/las/las.hpp"
#include "io/leica/leica.hpp"
#include "io/lower_case.hpp"
#include "io/pcd/pcd.hpp"
#include "io/ply/ply.hpp"
#include "io/text/text.hpp"

namespace pointcl::io {
namespace {

constexpr std::array formats{
    Format{"las", las::open_source, las::open_sink},
    Format{"laz", las::open_source, las::open_sink},
    Format{"ply", ply::open_source, ply::open_sink},
    Format{"pcd", pcd::open_source, pcd::open_sink},
    Format{"e57", e57::open_source, nullptr},
    Format{"pts", leica::open_source, nullptr},
    Format{"ptx", leica::open_source, nullptr},
    Format{"xyz", text::open_source, text::open_sink},
    Format{"csv", text::open_source, text::open_sink},
    Format{"txt", text::open_source, text::open_sink},
    Format{"tsv", text::open_source, text::open_sink},
    Format{"asc", text::open_source, text::open_sink},
    Format{"npy", array::open_npy_source, array::open_npy_sink},
    Format{"bin", array::open_bin_source, nullptr},
    Format{"pcd.bin", array::open_bin_source, nullptr},
};

bool allows(const Format& format, Access access) {
    return access == Access::read || format.open_sink != nullptr;
}

std::string known_extensions(Access access) {
    std::string list;
    for (const Format& format : formats) {
        if (allows(format, access)) list += fmt::format("{}.{}", list.empty() ? "" : ", ", format.extension);
    }
    return list;
}

/// The longest match wins, so that "pcd.bin" comes before "bin".
const Format* match(std::string_view name) {
    const Format* best = nullptr;
    for (const Format& format : formats) {
        if (!name.ends_with(fmt::format(".{}", format.extension))) continue;
        if (!best || format.extension.size() > best->extension.size()) best = &format;
    }
    return best;
}

}  // namespace

bool is_point_format(std::string_view extension) {
    return std::ranges::count(formats, extension, &Format::extension) > 0;
}

const Format& find_format(const std::filesystem::path& path, std::string_view requested, Access access) {
    if (path == "-" && requested.empty()) requested = "xyz";
    const std::string name = requested.empty() ? path.filename().string() : fmt::format(".{}", requested);
    const Format* format = match(lower_case(name));
    if (format && allows(*format, access)) return *format;

    const std::string extension = requested.empty() ? path.extension().string() : std::string(requested);
    const std::string cause = format              ? fmt::format(".{} can only be read", format->extension)
                              : extension.empty() ? "no extension gives the format"
                                                  : fmt::format("unknown format '{}'", extension);
    const bool reads = access == Access::read;
    fail(reads ? ErrorCode::unsupported : ErrorCode::invalid_argument, "{}; pointcl {} {}", cause,
         reads ? "reads" : "writes", known_extensions(access));
}

}  // namespace pointcl::io
