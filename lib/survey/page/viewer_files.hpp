#pragma once

#include <string_view>

namespace pointcl::survey {

/// The sources in apps/viewer, which the build embeds.
struct ViewerFiles {
    std::string_view frame;
    std::string_view style;
    std::string_view script;
};

extern const ViewerFiles viewer_files;

}  // namespace pointcl::survey
