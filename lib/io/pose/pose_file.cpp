#include <pointcl/pose_file.hpp>

#include <fmt/format.h>

#include "core/vectors.hpp"
#include "io/file_name.hpp"
#include "io/pose/pose_text.hpp"
#include "io/pose/rigid.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

using Values = std::vector<double>;

/// The numbers in reading order. They stand in one row, in one column, or in the rows of a matrix.
Values joined(const std::vector<Values>& rows) {
    using Widths = std::vector<std::size_t>;
    Values values;
    Widths widths;
    for (const Values& row : rows) {
        values.insert(values.end(), row.begin(), row.end());
        widths.push_back(row.size());
    }
    const std::size_t count = values.size();
    const bool is_list = rows.size() == 1 || rows.size() == count;
    if (is_list && (count == 3 || count == 7 || count == 8 || count == 12 || count == 16)) return values;
    if (widths == Widths{4, 4, 4} || widths == Widths{4, 4, 4, 4}) return values;
    if (widths == Widths{3, 3, 3, 3}) {
        fail(ErrorCode::invalid_data,
             "the matrix is transposed: it has 4 rows of 3, but each row must end in its translation");
    }
    fail(ErrorCode::invalid_data,
         "it holds {} number{} on {} line{}, but one pose is a 4x4 or 3x4 matrix, 'x y z qx qy qz qw' or "
         "'x y z'",
         count, count == 1 ? "" : "s", rows.size(), rows.size() == 1 ? "" : "s");
}

/// Programs differ on where qw stands, so names above the numbers decide. An eighth column is a time.
Values in_named_order(const Values& values, const PoseText& text) {
    const std::array<std::vector<std::string_view>, 7> spellings{{{"x", "tx", "easting", "e"},
                                                                  {"y", "ty", "northing", "n"},
                                                                  {"z", "tz", "height", "elevation", "h"},
                                                                  {"qx", "q_x"},
                                                                  {"qy", "q_y"},
                                                                  {"qz", "q_z"},
                                                                  {"qw", "q_w", "w"}}};
    const std::size_t wanted = std::min(values.size(), spellings.size());
    const bool has_names = text.names.size() == values.size();
    Values ordered;
    for (std::size_t i = 0; has_names && i < wanted; ++i) {
        const auto name = std::ranges::find_first_of(text.names, spellings[i]);
        if (name != text.names.end()) ordered.push_back(values[name - text.names.begin()]);
    }
    if (ordered.size() == wanted) return ordered;
    if (wanted > 3) {
        fail(ErrorCode::invalid_data,
             "the order of its {} numbers is unclear, since qw may come first or last; name them in a line "
             "above, such as '{}x y z qx qy qz qw'",
             values.size(), values.size() > wanted ? "time " : "");
    }
    if (!has_names || text.names_are_comment) return values;
    fail(ErrorCode::invalid_data,
         "its columns are '{}', not 'x y z'; start that line with # if it is a title",
         excerpt(fmt::to_string(fmt::join(text.names, " "))));
}

Pose as_matrix(const Values& values) {
    const auto ends_matrix = [&](std::size_t first, std::size_t step) {
        const Vector3 zeros{values[first], values[first + step], values[first + 2 * step]};
        return vectors::length(zeros) + std::abs(values[15] - 1) < 1e-6;
    };
    if (values.size() == 16 && !ends_matrix(12, 1)) {
        if (!ends_matrix(3, 4)) fail(ErrorCode::invalid_data, "the last row of the matrix is not 0 0 0 1");
        fail(ErrorCode::invalid_data,
             "the matrix is transposed: its translation stands in the last row, but belongs in the last "
             "column");
    }
    const auto is_unit = [&](std::size_t first) {
        return std::abs(std::hypot(values[first], values[first + 1], values[first + 2]) - 1) < 1e-3;
    };
    if (values.size() == 12 && is_unit(0) && is_unit(3) && is_unit(6) && !(is_unit(4) && is_unit(8))) {
        fail(ErrorCode::invalid_data,
             "the matrix is transposed: its translation comes last, but belongs at the end of each row");
    }
    Pose pose;
    for (std::size_t row = 0; row < 3; ++row) {
        pose.rotation[row] = {values[4 * row], values[4 * row + 1], values[4 * row + 2]};
        pose.translation[row] = values[4 * row + 3];
    }
    return pose;
}

}  // namespace

Pose read_pose(const std::filesystem::path& path, const PoseFileOptions& options) {
    const FileName name(path, Access::read);
    const PoseFileOptions named{options.anchor, name.in_warnings(options.warn)};
    return name.in_errors([&] {
        const PoseText text = read_pose_text(path, named.warn);
        Values values = joined(text.rows);
        if (values.size() >= 12) return rigid_from_matrix(as_matrix(values), named);
        values = in_named_order(values, text);
        if (values.size() == 7) return rigid_from_quaternion(values, named);
        return Pose{.translation = {values[0], values[1], values[2]}};
    });
}

}  // namespace pointcl::io
