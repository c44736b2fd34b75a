#include <pointcl/pose_file.hpp>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "io/file_name.hpp"
#include "io/pose/pose_text.hpp"
#include "io/pose/rigid.hpp"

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
    const std::string found = rows.empty()
                                  ? "no line of plain numbers"
                                  : fmt::format("{} number{} on {} line{}", count, count == 1 ? "" : "s",
                                                rows.size(), rows.size() == 1 ? "" : "s");
    fail(ErrorCode::invalid_data,
         "it holds {}, but one pose is a 4x4 or 3x4 matrix, 'x y z qx qy qz qw' or 'x y z'", found);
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
        values = text.heading.in_order(values, named.warn);
        if (values.size() == 7) return rigid_from_quaternion(values, named);
        return Pose{.translation = {values[0], values[1], values[2]}};
    });
}

}  // namespace pointcl::io
