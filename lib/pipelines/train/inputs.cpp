#include "pipelines/train/inputs.hpp"

#include <algorithm>

#include <pointcl/mesh_file.hpp>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "pipelines/shapes/folders.hpp"

namespace pointcl::survey {
namespace {

bool is_folder(const Path& path) {
    std::error_code ignored;
    return is_directory(path, ignored);
}

bool asks_for_segmenter(const TrainOptions& options) {
    const SegmenterOptions& given = options.segmenter;
    return !given.labels.empty() || !given.classes.empty() || given.voxel_size != 0 ||
           !given.features.empty() || io::lower_case(options.notation).starts_with("unet");
}

std::vector<FoundFile> files_in(const std::vector<Path>& paths, const std::string& format) {
    std::vector<FoundFile> files;
    for (const Path& path : paths) {
        std::error_code error;
        if (path != "-" && !exists(status(path, error)))
            fail(ErrorCode::io, "{}: cannot read: {}", path.string(), error.message());
        const std::vector<FoundFile> own =
            is_folder(path) ? find_samples(path, format) : std::vector{FoundFile{path}};
        if (own.empty())
            fail(ErrorCode::invalid_data, "{}: the folder holds no mesh or point file", path.string());
        files.insert(files.end(), own.begin(), own.end());
    }
    return files;
}

[[noreturn]] void refuse_as_classless(const Path& path) {
    fail(ErrorCode::invalid_argument,
         "{}: a classifier learns from a folder that holds a folder for each class, so name the parent of "
         "those; a segmenter learns from labelled point files",
         path.string());
}

}  // namespace

pointcl::Task settle_task(Job& job, TrainOptions& options) {
    const std::string& format = job.read.format;
    const std::vector<FoundFile> files = files_in(job.inputs, format), tests = files_in(options.test, format);
    const bool asks_for_classifier = options.classifier != ClassifierOptions{};
    if (asks_for_classifier && asks_for_segmenter(options))
        fail(ErrorCode::invalid_argument, "train: some options are a classifier's, and others a segmenter's");

    const auto has_class = [](const FoundFile& file) { return !file.class_name.empty(); };
    if (!asks_for_segmenter(options) && std::ranges::any_of(files, has_class)) {
        for (const std::vector<Path>* paths : {&job.inputs, &options.test}) {
            const auto file = std::ranges::find_if_not(*paths, is_folder);
            if (file != paths->end()) refuse_as_classless(*file);
        }
        return pointcl::Task::classification;
    }
    const bool has_meshes = !asks_for_segmenter(options) && !files.front().path.string().ends_with(".ply") &&
                            io::is_mesh_file(files.front().path, format);
    if (asks_for_classifier || has_meshes) refuse_as_classless(job.inputs.front());

    const std::optional<Split> held_out = tests.empty() ? held_out_split(files) : std::nullopt;
    const Path first = job.inputs.front();
    job.inputs.clear();
    options.test.clear();
    for (const FoundFile& file : files) {
        // A wildcard for the inputs often takes in the file that is to be held out.
        const auto is_same = [&](const FoundFile& test) {
            std::error_code ignored;
            return equivalent(file.path, test.path, ignored);
        };
        if (std::ranges::any_of(tests, is_same)) continue;
        if (is_for_training(file.split)) job.inputs.push_back(file.path);
        if (file.split == held_out) options.test.push_back(file.path);
    }
    for (const FoundFile& file : tests) options.test.push_back(file.path);
    if (job.inputs.empty()) fail(ErrorCode::invalid_data, "{}: all its files are held out", first.string());
    return pointcl::Task::semantic_segmentation;
}

}  // namespace pointcl::survey
