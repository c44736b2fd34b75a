#pragma once

#include <map>
#include <optional>
#include <string>

#include <pointcl/survey.hpp>

#include "survey/page/thinner.hpp"

/// What the viewer shows, as one JSON document. docs/viewer.md gives its format.
namespace pointcl::survey {

inline constexpr std::size_t fewest_page_points = 100, most_page_points = 20'000'000;

/// Throws for a budget outside those bounds.
void check_page_points(std::size_t max_points);

struct Measure {
    std::string label;  ///< Such as "Density (k = 10)".
    std::string unit;
    bool high_is_thin = false;
    std::optional<double> required;  ///< Where the threshold starts.
    bool diverging = false;          ///< Its colours run both ways from zero, and say nothing of thinness.
};

struct SceneNotes {
    std::string title;
    io::Units units;
    Palette palette = Palette::red_green;
    std::optional<Vector3> scanner;
    std::uint64_t points = 0;  ///< Before thinning.
    std::uint64_t valid_points = 0;
    std::string colour_by;  ///< A field, which is never left out; "z"; or empty for the best at hand.
    bool keep_all_fields = false;
    /// By field. pointcl's own results are recognised by their names without this.
    std::map<std::string, Measure> measures;
    /// By field: the names of its labels, from 0 on.
    std::map<std::string, std::vector<std::string>> label_names;
    std::string regions = "null";  ///< JSON, from regions_json.
    std::string verdict = "null";  ///< JSON, from verdict_json.
    /// JSON without a "<". Its frames are runs of rows, so the points then keep their order.
    std::optional<std::string> replay;
};

/// It holds no "<", so it can stand in a script element. Fields that it leaves out are warned of.
std::string scene_json(const Thinner::Thinned& shown, const SceneNotes& notes, const io::Warn& warn = {});

/// The viewer as one file. Without a scene it is the live page, which asks its server.
std::string viewer_html(std::string_view scene = {});

}  // namespace pointcl::survey
