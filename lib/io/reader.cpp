#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <pointcl/io.hpp>

#include "core/fail.hpp"
#include "io/file_name.hpp"
#include "io/format.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t points_between_reports = std::size_t{1} << 18;

void require_readable(const std::filesystem::path& path) {
    if (path == "-") return;
    if (::access(path.c_str(), R_OK) != 0) {
        fail(ErrorCode::io, "cannot read: {}", std::generic_category().message(errno));
    }
    std::error_code ignored;
    if (is_directory(path, ignored)) fail(ErrorCode::io, "cannot read: it is a directory");
}

/// An open file. Its source may keep a reference to the options.
struct Input {
    Input(const std::filesystem::path& path, ReadOptions given)
        : name(path, Access::read), options(std::move(given)) {
        options.warn = name.in_warnings(options.warn);
        name.in_errors([&] {
            require_readable(path);
            const Format& format = find_format(path, options.format, Access::read);
            options.format = format.extension;
            source = format.open_source(path, options);
        });
    }

    FileName name;
    ReadOptions options;
    std::unique_ptr<Source> source;
};

/// Makes room for the rest of the file. A stated count may be a lie, so the room stays in proportion to
/// what has really been read.
void reserve_rest(Cloud& cloud, const Source& source) {
    constexpr double most_growth = 64;
    const std::size_t rows = cloud.size();
    if (3 * (rows + points_between_reports) <= cloud.xyz.capacity()) return;
    const double growth = source.size() ? static_cast<double>(*source.size()) / static_cast<double>(rows)
                                        : 1.05 / std::max(source.fraction_read(), 1 / most_growth);
    const auto room = static_cast<std::size_t>(static_cast<double>(rows) * std::min(growth, most_growth)) + 1;
    if (!source.size() && room < 2 * rows && rows > points_between_reports) return;  // append doubles
    reserve_rows(cloud, room);
}

}  // namespace

struct Reader::Impl : Input {
    using Input::Input;
    std::optional<Cloud> layout;  ///< Without points.
};

Reader::Reader(const std::filesystem::path& path, const ReadOptions& options)
    : impl_(std::make_unique<Impl>(path, options)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

std::optional<std::uint64_t> Reader::size() const {
    return impl_->source->size();
}

std::optional<Box> Reader::stated_box() const {
    return impl_->source->stated_box();
}

Cloud Reader::read(std::size_t max_points) {
    Cloud batch;
    read_into(batch, max_points);
    return batch;
}

void Reader::read_into(Cloud& cloud, std::size_t max_points) {
    impl_->name.in_errors([&] {
        if (max_points == 0) fail(ErrorCode::invalid_argument, "a batch must hold at least 1 point, not 0");
        const std::size_t before = cloud.size();
        if (impl_->layout && (cloud.xyz.capacity() > 0 || !cloud.fields.empty())) {
            cloud.append(*impl_->layout);  // refuses other fields
            impl_->source->read_more(cloud, max_points);
        } else if (before == 0) {
            cloud = impl_->source->read(max_points);
            impl_->layout = cloud.select({});
        } else {
            fail(ErrorCode::invalid_argument, "the first batch needs an empty cloud, not one of {} points",
                 before);
        }
        report(impl_->options.progress, "read", cloud.size() == before ? 1 : impl_->source->fraction_read());
    });
}

Cloud read(const std::filesystem::path& path, const ReadOptions& options) {
    const Input input(path, options);
    return input.name.in_errors([&] {
        Source& source = *input.source;
        Cloud cloud = source.read(points_between_reports);
        for (std::size_t before = 0; cloud.size() > before;) {
            before = cloud.size();
            report(options.progress, "read", source.fraction_read());
            if (before >= points_between_reports && source.size() != before) reserve_rest(cloud, source);
            source.read_more(cloud, points_between_reports);
        }
        report(options.progress, "read", 1);
        return cloud;
    });
}

}  // namespace pointcl::io
