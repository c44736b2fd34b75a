#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include <pointcl/frame_reader.hpp>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/array/array.hpp"
#include "io/extension.hpp"
#include "io/file_name.hpp"
#include "io/table/columns.hpp"

namespace pointcl::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_columns = 64;

/// Numbers compare by value, whatever their leading zeros, and so do the decimals of a time stamp.
std::string order_key(const fs::path& file) {
    constexpr std::size_t digits = 24;
    const std::string name = file.filename().string();
    std::string key;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
        const std::string_view number = std::string_view(name).substr(at, end - at);
        const bool is_fraction =
            at >= 2 && name[at - 1] == '.' && std::isdigit(static_cast<unsigned char>(name[at - 2]));
        if (!number.empty())
            key +=
                is_fraction ? fmt::format("{:0<{}}", number, digits) : fmt::format("{:0>{}}", number, digits);
        key += name.substr(end, 1);
        at = end + 1;
    }
    return key;
}

std::vector<fs::path> frames_in(const fs::path& folder, const ReadOptions& options) {
    if (fs::is_directory(folder / "velodyne")) return frames_in(folder / "velodyne", options);
    std::map<std::string, std::set<std::pair<std::string, fs::path>>> by_extension;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const fs::path& file = entry.path();
        const std::string extension = extension_of(file);
        const bool is_points =
            !options.format.empty() || (!extension.empty() && is_point_format(extension.substr(1)));
        if (is_points && !entry.is_directory() && !file.filename().string().starts_with('.'))
            by_extension[extension].emplace(order_key(file), file);
    }
    if (by_extension.empty())
        fail(ErrorCode::invalid_data, "{}: the folder holds no point files", folder.string());
    const auto commonest =
        std::ranges::max_element(by_extension, {}, [](const auto& kind) { return kind.second.size(); });
    std::vector<fs::path> files;
    for (const auto& [key, file] : commonest->second) files.push_back(file);
    for (const auto& [extension, others] : by_extension) {
        if (extension == commonest->first || !options.warn) continue;
        options.warn(fmt::format("{}: the frames are its {} files; its {} files are passed over",
                                 folder.string(), commonest->first, extension));
    }
    return files;
}

[[noreturn]] void fail_too_large(std::size_t max_points) {
    fail(ErrorCode::unsupported, "the frame has more than the limit of {} points", max_points);
}

Cloud read_array(InputFile& input, std::size_t max_points) {
    const array::NpyHeader header = array::read_npy_header(input);
    const std::vector<std::uint64_t>& shape = header.shape;
    if (shape.size() != 2 || shape[1] < 3 || shape[1] > most_columns) {
        fail(ErrorCode::invalid_data, "the array's shape is [{}], but a frame needs [N, 3 to {}]",
             fmt::join(shape, ", "), most_columns);
    }
    if (shape[0] > max_points) fail_too_large(max_points);
    const std::string_view bytes = input.take(shape[0] * shape[1] * size_of(header.type));
    Cloud cloud;
    cloud.xyz.resize(3 * shape[0]);
    visit_type(header.type, [&]<class Value>(Value) {
        for (std::size_t row = 0; row < shape[0]; ++row) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::size_t at = header.fortran_order ? axis * shape[0] + row : row * shape[1] + axis;
                cloud.xyz[3 * row + axis] =
                    static_cast<double>(load_value<Value>(&bytes[at * sizeof(Value)], header.big_endian));
            }
        }
    });
    return cloud;
}

}  // namespace

struct FrameReader::Impl {
    std::optional<Cloud> from_standard_input() {
        if (!piped) piped.emplace("-");
        if (piped->peek(1).empty()) return {};
        Cloud cloud = read_array(*piped, max_points);
        --next;  // more may follow
        return cloud;
    }

    [[nodiscard]] Cloud from_file(const fs::path& file) const {
        Reader reader(file, options);
        if (reader.size().value_or(0) > max_points) fail_too_large(max_points);
        Cloud cloud;
        for (std::size_t before = SIZE_MAX; before != cloud.size();) {
            before = cloud.size();
            reader.read_into(cloud, max_points + 1 - before);
            if (cloud.size() > max_points) fail_too_large(max_points);
        }
        return cloud;
    }

    std::size_t max_points = 0;
    ReadOptions options;
    std::vector<fs::path> files;
    std::size_t next = 0;
    std::optional<InputFile> piped;
};

FrameReader::FrameReader(const std::vector<fs::path>& inputs, std::size_t max_points,
                         const ReadOptions& options)
    : impl_(std::make_unique<Impl>(std::min<std::size_t>(max_points, INT32_MAX), options)) {
    impl_->options.coordinates_only = true;
    for (const fs::path& input : inputs) {
        if (input == "-" &&
            (!options.columns.empty() || (!options.format.empty() && options.format != "npy")))
            fail(ErrorCode::invalid_argument,
                 "frames on standard input are .npy arrays that start with x, y and z");
        try {
            if (input != "-" && !fs::exists(input))
                fail(ErrorCode::io, "{}: no such file or folder", input.string());
            const bool is_folder = input != "-" && fs::is_directory(input);
            std::ranges::copy(is_folder ? frames_in(input, options) : std::vector{input},
                              std::back_inserter(impl_->files));
        } catch (const fs::filesystem_error& error) {
            fail(ErrorCode::io, "{}: cannot read: {}", input.string(), error.code().message());
        }
    }
}

FrameReader::FrameReader(FrameReader&&) noexcept = default;
FrameReader& FrameReader::operator=(FrameReader&&) noexcept = default;
FrameReader::~FrameReader() = default;

const std::vector<fs::path>& FrameReader::files() const {
    return impl_->files;
}

std::optional<Frame> FrameReader::read() {
    while (impl_->next < impl_->files.size()) {
        const fs::path& file = impl_->files[impl_->next++];
        std::optional<Cloud> cloud = FileName(file, Access::read).in_errors([&] {
            return file == "-" ? impl_->from_standard_input() : impl_->from_file(file);
        });
        if (cloud) return Frame{file, std::move(*cloud)};
    }
    return {};
}

}  // namespace pointcl::io
