#include "survey/sdf/array_files.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "io/lower_case.hpp"
#include "survey/job/outputs.hpp"
#include "survey/sdf/results.hpp"
#include "survey/sdf/vti.hpp"

namespace pointcl::survey {
namespace {

std::string extension_of(const Path& path, const std::string& format = {}) {
    const bool by_name = format.empty() || is_picture(path) || is_page(path);
    return io::extension_of(path, by_name ? "" : format);
}

/// The writers of point files would not list the other kinds.
void require_known_format(const Path& path, const std::string& format) {
    try {
        io::check_writable(path, {.format = format});
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_argument) throw;
        fail(error.code(), "{}; signed distances also go to .vti, .png and .html", error.what());
    }
}

}  // namespace

ArrayPaths take_array_paths(Job& job, const SdfJobOptions& options, const Columns& columns) {
    ArrayPaths paths;
    std::set<Path> places;
    const auto claim = [&](const Path& path) {
        if (!places.insert(place_of(path)).second)
            fail(ErrorCode::invalid_argument, "two results would go to {}", path.string());
        std::ignore = io::OutputFile(path);
    };
    for (const Path& path : std::exchange(job.outputs, {})) {
        claim(path);
        const std::string extension = extension_of(path, job.write.format);
        if (extension == ".npy") {
            paths.npy.push_back({path, columns.size() - 1});
        } else if (extension == ".vti") {
            if (!options.grid)
                fail(ErrorCode::invalid_argument, "{}: a .vti file needs a grid", path.string());
            paths.vti.push_back(path);
        } else {
            if (!is_picture(path) && !is_page(path)) require_known_format(path, job.write.format);
            job.outputs.push_back(path);
        }
    }

    const bool takes_fields = !paths.vti.empty() || !std::ranges::all_of(job.outputs, is_picture);
    const std::map<std::string, Path> own_files{{gradient_name, options.gradients},
                                                {closest_point_name, options.closest_points},
                                                {triangle_name, options.triangles},
                                                {object_name, options.objects}};
    for (std::size_t column = 0; column + 1 < columns.size(); ++column) {
        const Path& path = own_files.at(columns[column].name);
        if (path.empty() && takes_fields) continue;
        if (extension_of(path) != ".npy") {
            fail(ErrorCode::invalid_argument,
                 "the {} needs a .npy file of its own, or an output that takes fields: a .vti file, a point "
                 "file or a page",
                 io::lower_case(columns[column].description));
        }
        claim(path);
        paths.npy.push_back({path, column});
    }
    for (const Path& input : job.inputs) {
        const bool is_written = places.contains(place_of(input));
        if (is_written && std::ranges::count(job.outputs, place_of(input), place_of) == 0)
            refuse_bare_result_in(input);
    }
    return paths;
}

ArrayFiles::ArrayFiles(Run& run, const ArrayPaths& paths, const Shape& shape) : run_(run), paths_(paths) {
    for (const auto& [path, column] : paths.npy) {
        const Field& layout = run.operation.columns[column];
        Shape own = shape;
        if (layout.components > 1) own.push_back(layout.components);
        io::write_npy_header(npy_.emplace_back(path), layout.type, own);
    }
}

void ArrayFiles::add(const Columns& columns) {
    for (std::size_t i = 0; i < npy_.size(); ++i)
        run_.monitor.timed("write", [&] { npy_[i].append(columns[paths_.npy[i].column].bytes); });
}

void ArrayFiles::add_image(const Grid& grid, const Columns& columns) {
    for (const Path& path : paths_.vti)
        run_.monitor.timed(
            "write", [&] { write_vti(vti_.emplace_back(path), grid, columns, run_.monitor.progress()); });
}

void ArrayFiles::commit() {
    run_.monitor.timed("write", [&] {
        for (io::OutputFile& file : npy_) file.commit();
        for (io::OutputFile& file : vti_) file.commit();
    });
    std::vector<Path>& written = run_.report.outputs;
    for (const auto& [path, column] : paths_.npy) written.push_back(path);
    written.insert(written.end(), paths_.vti.begin(), paths_.vti.end());
}

}  // namespace pointcl::survey
