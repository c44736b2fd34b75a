#include "pipelines/shapes/folders.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <pointcl/mesh_file.hpp>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "io/format.hpp"
#include "io/lower_case.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

namespace fs = std::filesystem;

Split split_named(const std::string& folder) {
    static const std::map<std::string, Split> names{
        {"train", Split::train},          {"training", Split::train}, {"test", Split::test},
        {"testing", Split::test},         {"val", Split::validation}, {"valid", Split::validation},
        {"validation", Split::validation}};
    const auto found = names.find(io::lower_case(folder));
    return found == names.end() ? Split::unnamed : found->second;
}

/// What systems, archivers and editors leave behind, and the texts that come with a data set.
bool is_stray(const Path& path) {
    const std::string name = path.filename().string(), stem = io::lower_case(path.stem().string());
    constexpr std::array texts{"readme", "license", "licence", "copying", "citation"};
    return name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || name == "@eaDir" ||
           std::ranges::count(texts, stem) > 0;
}

std::vector<Path> entries_of(const Path& folder) {
    std::vector<Path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (!is_stray(entry->path())) paths.push_back(entry->path());
    }
    if (error) fail(ErrorCode::io, "{}: cannot list this folder: {}", folder.string(), error.message());
    std::ranges::sort(paths);
    // Beside a glTF file, a .bin holds its buffers.
    if (std::ranges::any_of(paths, [](const Path& path) { return io::extension_of(path) == ".gltf"; }))
        std::erase_if(paths, [](const Path& path) { return io::extension_of(path) == ".bin"; });
    return paths;
}

class Search {
public:
    explicit Search(bool takes_bare_names) { readable_[""] = takes_bare_names; }

    std::vector<FoundFile> found;

    void descend(const FoundFile& folder) {
        const Path place = place_of(folder.path);
        if (std::ranges::count(above_, place) > 0) return;  // a link that leads back up
        above_.push_back(place);
        for (const Path& path : entries_of(folder.path)) {
            FoundFile entry{path, folder.class_name, folder.split};
            std::error_code ignored;
            const fs::file_status kind = status(path, ignored);
            if (is_directory(kind)) {
                const std::string name = path.filename().string();
                const Split split = entry.split == Split::unnamed ? split_named(name) : Split::unnamed;
                if (split != Split::unnamed) {
                    entry.split = split;
                } else if (entry.class_name.empty()) {
                    entry.class_name = name;
                }
                descend(entry);
            } else if (!is_other(kind) && is_readable(io::extension_of(path))) {
                found.push_back(std::move(entry));
            }
        }
        above_.pop_back();
    }

private:
    /// Asking Assimp is slow, so each extension is asked about once.
    bool is_readable(const std::string& extension) {
        const auto [entry, is_new] = readable_.try_emplace(extension, true);
        if (!is_new) return entry->second;
        const Path example = "sample" + extension;
        try {
            io::find_format(example, {}, io::Access::read);
        } catch (const Error&) {
            entry->second = io::is_mesh_file(example);
        }
        return entry->second;
    }

    std::map<std::string, bool> readable_;
    std::vector<Path> above_;
};

/// The folder "train" of a root that has no test folders, if it is one class among others: that of trains.
std::optional<Path> class_of_trains(const Path& root, const std::vector<FoundFile>& files) {
    std::optional<Path> folder;
    std::size_t inside = 0, beside = 0;
    for (const FoundFile& file : files) {
        const Path top = *file.path.lexically_relative(root).begin();
        const Split split = split_named(top.string());
        if (!is_for_training(split)) return {};
        if (split == Split::train) folder = root / top;
        if (split == Split::train || !file.class_name.empty()) ++(split == Split::train ? inside : beside);
    }
    return 2 * beside >= inside ? folder : std::nullopt;
}

}  // namespace

std::vector<FoundFile> find_samples(const Path& root, const std::string& format) {
    Search search(!format.empty());
    search.descend({root});
    if (const std::optional<Path> trains = class_of_trains(root, search.found)) {
        std::erase_if(search.found, [&](const FoundFile& file) {
            return *file.path.lexically_relative(root).begin() == trains->filename();
        });
        search.descend({*trains, trains->filename().string()});
    }
    return std::move(search.found);
}

std::optional<Split> held_out_split(const std::vector<FoundFile>& files) {
    for (const Split split : {Split::test, Split::validation}) {
        if (std::ranges::count(files, split, &FoundFile::split) > 0) return split;
    }
    return {};
}

}  // namespace pointcl::survey
