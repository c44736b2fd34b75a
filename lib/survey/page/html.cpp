#include <openssl/sha.h>

#include <algorithm>

#include "survey/page/encoding.hpp"
#include "survey/page/scene.hpp"
#include "survey/page/viewer_files.hpp"

namespace pointcl::survey {

std::string viewer_html(std::string_view scene) {
    const auto& [frame, style, script] = viewer_files;
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(script.data()), script.size(), digest.data());
    const std::string hash = base64(digest);

    // In one pass, so that a user's text is never taken for a marker.
    using Part = std::pair<std::string_view, std::string_view>;
    std::array<Part, 4> parts{
        {{"@SCRIPT_HASH@", hash}, {"@STYLE@", style}, {"@SCENE@", scene}, {"@SCRIPT@", script}}};
    std::ranges::sort(parts, {}, [](const Part& part) { return viewer_files.frame.find(part.first); });
    std::string page;
    page.reserve(frame.size() + hash.size() + style.size() + scene.size() + script.size());
    std::size_t done = 0;
    for (const auto& [marker, text] : parts) {
        const std::size_t at = frame.find(marker);
        page.append(frame.substr(done, at - done)).append(text);
        done = at + marker.size();
    }
    page.append(frame.substr(done));
    return page;
}

}  // namespace pointcl::survey
