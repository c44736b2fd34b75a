#pragma once

#include <string>
#include <vector>

#include "survey/job/operation.hpp"

namespace pointcl::survey {

/// What the folders around a file say of its use.
enum class Split { unnamed, train, validation, test };

struct FoundFile {
    Path path;
    std::string class_name;  ///< Empty if it lies in no class's folder.
    Split split = Split::unnamed;
};

/// The files below a folder that may be samples, in the order of their names. The class is the first folder
/// below `root` that is not named for a split. `format` lets files without an extension in.
std::vector<FoundFile> find_samples(const Path& root, const std::string& format);

/// The split that is held out: test, or else validation, or else none.
std::optional<Split> held_out_split(const std::vector<FoundFile>& files);

inline bool is_for_training(Split split) {
    return split == Split::unnamed || split == Split::train;
}

}  // namespace pointcl::survey
