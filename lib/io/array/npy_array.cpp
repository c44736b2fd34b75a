#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/array/array.hpp"
#include "io/file_name.hpp"
#include "io/table/columns.hpp"

namespace pointcl::io {
namespace {

std::size_t count_of(const std::vector<std::uint64_t>& shape) {
    if (std::ranges::count(shape, 0) > 0) return 0;
    std::size_t count = 1;
    for (const std::uint64_t extent : shape) {
        if (extent > SIZE_MAX / 16 / count)
            fail(ErrorCode::invalid_data, "no array can have the shape [{}]", fmt::join(shape, ", "));
        count *= extent;
    }
    return count;
}

/// In Fortran order the first axis runs fastest.
std::vector<float> in_c_order(const FloatArray& stored) {
    std::vector<float> values(stored.values.size());
    for (std::size_t from = 0; from < values.size(); ++from) {
        std::size_t rest = from, to = 0;
        for (const std::size_t extent : stored.shape) {
            to = to * extent + rest % extent;
            rest /= extent;
        }
        values[to] = stored.values[from];
    }
    return values;
}

}  // namespace

FloatArray read_npy(const std::filesystem::path& path, const ReadOptions& options) {
    return FileName(path, Access::read).in_errors([&] {
        InputFile input(path);
        const array::NpyHeader header = array::read_npy_header(input);
        const std::size_t count = count_of(header.shape), width = size_of(header.type);
        input.require_room(count, width, "values");
        // It is held twice while it is reordered, or while it grows from a pipe.
        const std::size_t copies = header.fortran_order || !input.remaining() ? 2 : 1;
        MemoryLimit(options.memory_limit).require(copies * count * sizeof(float), "the array");

        FloatArray array{{header.shape.begin(), header.shape.end()}};
        if (input.remaining()) array.values.reserve(count);
        constexpr std::size_t block_values = 1 << 16;
        while (array.values.size() < count) {
            const std::string_view block =
                input.take(std::min(block_values, count - array.values.size()) * width);
            visit_type(header.type, [&](auto zero) {
                for (std::size_t at = 0; at < block.size(); at += width)
                    array.values.push_back(
                        static_cast<float>(load_value<decltype(zero)>(&block[at], header.big_endian)));
            });
            report(options.progress, "read", input.fraction_read());
        }
        if (header.fortran_order) array.values = in_c_order(array);
        return array;
    });
}

}  // namespace pointcl::io
