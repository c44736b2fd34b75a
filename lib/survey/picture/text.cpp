#include "survey/picture/text.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <utf8.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include "core/fail.hpp"

namespace pointcl::survey {

extern const char embedded_font[];

namespace {

constexpr std::size_t most_characters = 400;

const stbtt_fontinfo& font() {
    static const stbtt_fontinfo loaded = [] {
        const auto* bytes = reinterpret_cast<const unsigned char*>(embedded_font);
        const int offset = stbtt_GetFontOffsetForIndex(bytes, 0);
        stbtt_fontinfo info{};
        if (offset < 0 || !stbtt_InitFont(&info, bytes, offset)) {
            fail(ErrorCode::unsupported, "picture: this build's POINTCL_FONT is not a TrueType font");
        }
        return info;
    }();
    return loaded;
}

/// Calls visit(glyph, x) for each character, and returns the width of them all.
template <class Visit>
int lay_out(const std::u32string& characters, float scale, const Visit& visit) {
    float x = 0;
    int previous = 0;
    for (const char32_t character : characters) {
        const int glyph = stbtt_FindGlyphIndex(&font(), static_cast<int>(character));
        x += scale * static_cast<float>(stbtt_GetGlyphKernAdvance(&font(), previous, glyph));
        visit(glyph, x);
        int advance = 0;
        stbtt_GetGlyphHMetrics(&font(), glyph, &advance, nullptr);
        x += scale * static_cast<float>(advance);
        previous = glyph;
    }
    return static_cast<int>(std::ceil(x));
}

int width_of(const std::u32string& characters, float scale) {
    return lay_out(characters, scale, [](int, float) {});
}

}  // namespace

Text::Text(std::string_view utf8, int pixels_per_em, int max_width)
    : scale_(stbtt_ScaleForMappingEmToPixels(&font(), static_cast<float>(pixels_per_em))) {
    // The added space completes a cut-off last character, which utfcpp would throw on.
    std::u32string whole = utf8::utf8to32(utf8::replace_invalid(std::string(utf8) + ' '));
    if (whole.back() == U' ') whole.pop_back();
    std::ranges::replace_if(
        whole, [](char32_t character) { return character < U' '; }, U' ');

    const auto shortened = [&](std::size_t each_end) {
        return whole.substr(0, each_end) + U'…' + whole.substr(whole.size() - each_end);
    };
    std::size_t each_end = std::min(whole.size(), most_characters) / 2;
    characters_ = whole.size() > most_characters ? shortened(each_end) : whole;
    while ((width_ = width_of(characters_, scale_)) > max_width && each_end > 0)
        characters_ = shortened(--each_end);
}

void Text::draw(Canvas& canvas, int x, int baseline, Align align, Ink grey) const {
    const int start = x - (align == Align::left ? 0 : align == Align::centre ? width_ / 2 : width_);
    std::vector<unsigned char> cover;
    lay_out(characters_, scale_, [&](int glyph, float pen) {
        const float shift = pen - std::floor(pen);
        int left = 0;
        int top = 0;
        int right = 0;
        int bottom = 0;
        stbtt_GetGlyphBitmapBoxSubpixel(&font(), glyph, scale_, scale_, shift, 0, &left, &top, &right,
                                        &bottom);
        const int width = right - left;
        const int height = bottom - top;
        cover.assign(static_cast<std::size_t>(width) * height, 0);
        stbtt_MakeGlyphBitmapSubpixel(&font(), cover.data(), width, height, width, scale_, scale_, shift, 0,
                                      glyph);
        for (int i = 0; i < width * height; ++i) {
            const int column = start + static_cast<int>(pen) + left + i % width;
            const int row = baseline + top + i / width;
            if (!canvas.holds(column, row)) continue;
            // Only ever darkens paper: every other ink has a higher index than the greys.
            Ink& pixel = canvas.at(column, row);
            pixel = std::max(pixel, static_cast<Ink>((cover[i] * grey + 127) / 255));
        }
    });
}

}  // namespace pointcl::survey
