#pragma once

#include <vector>

#include <pointcl/picture.hpp>

#include "image.hpp"
#include "support/files.hpp"

namespace pointcl::test {

struct Scan {
    std::vector<Vector3> points;
    std::vector<float> values;

    void add(const Vector3& point, float value, int copies = 1) {
        points.insert(points.end(), copies, point);
        values.insert(values.end(), copies, value);
    }

    [[nodiscard]] Image draw(const survey::PictureOptions& options = {.size = 600}) const {
        const TempFolder folder;
        survey::write_picture(folder / "scan.png", PointView(points), values, options);
        return Image(folder / "scan.png");
    }
};

/// The length in pixels of the black bar in the footer's right corner.
inline int scale_bar(const Image& image) {
    const int row = image.ramp().bottom - 1;
    return image.count({image.page.right - 260, row, image.page.right, row + 1}, is_black);
}

}  // namespace pointcl::test
