#include "survey/picture/canvas.hpp"

#include <algorithm>
#include <memory>

#include <png.h>

#include <pointcl/io.hpp>

#include "core/fail.hpp"

namespace pointcl::survey {

void Canvas::fill(int left, int top, int width, int height, Ink ink) {
    const int begin = std::max(left, 0);
    const int end = std::min(left + width, width_);
    if (begin >= end) return;
    for (int y = std::max(top, 0); y < std::min(top + height, height_); ++y) {
        std::fill_n(&at(begin, y), end - begin, ink);
    }
}

void Canvas::write_png(const std::filesystem::path& path, const std::vector<Rgb>& colours) const {
    io::OutputFile file(path);
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = static_cast<png_uint_32>(width_),
                    .height = static_cast<png_uint_32>(height_),
                    .format = PNG_FORMAT_RGB_COLORMAP,
                    .flags = PNG_IMAGE_FLAG_FAST,
                    .colormap_entries = static_cast<png_uint_32>(colours.size())};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    const auto bytes = std::make_unique_for_overwrite<std::byte[]>(size);
    if (!png_image_write_to_memory(&image, bytes.get(), &size, 0, pixels_.data(), 0, colours.data())) {
        fail(ErrorCode::io, "{}: cannot encode the picture: {}", path.string(), image.message);
    }
    file.append({bytes.get(), size});
    file.commit();
}

}  // namespace pointcl::survey
