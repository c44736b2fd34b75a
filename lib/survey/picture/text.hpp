#pragma once

#include <string>
#include <string_view>

#include "survey/picture/canvas.hpp"

namespace pointcl::survey {

enum class Align { left, centre, right };

/// One line of text in the embedded font, for drawing on paper.
class Text {
public:
    /// Takes any bytes. Text wider than `max_width` loses its middle, since file names differ at the end.
    Text(std::string_view utf8, int pixels_per_em, int max_width = 1 << 20);

    [[nodiscard]] int width() const { return width_; }

    void draw(Canvas& canvas, int x, int baseline, Align align = Align::left, Ink grey = ink::text) const;

private:
    std::u32string characters_;
    float scale_;
    int width_;
};

}  // namespace pointcl::survey
