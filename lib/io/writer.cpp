#include <algorithm>

#include <pointcl/io.hpp>

#include "core/fail.hpp"
#include "io/file_name.hpp"
#include "io/format.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t points_between_reports = std::size_t{1} << 18;

void require_whole_rows(const Cloud& cloud) {
    const std::size_t rows = cloud.points().size();
    for (const Field& field : cloud.fields) {
        if (field.components == 0 || field.bytes.size() != rows * field.components * size_of(field.type)) {
            fail(ErrorCode::invalid_argument, "field '{}' does not have a value for each of {} points",
                 field.name, rows);
        }
    }
}

bool same_layout(const Field& a, const Field& b) {
    return a.name == b.name && a.type == b.type && a.components == b.components && a.scale == b.scale &&
           a.offset == b.offset;
}

/// An open file. Its sink may keep a reference to the options.
struct Output {
    Output(const std::filesystem::path& path, WriteOptions given)
        : name(path, Access::write), options(std::move(given)) {
        options.warn = name.in_warnings(options.warn);
        name.in_errors([&] {
            const Format& format = find_format(path, options.format, Access::write);
            options.format = format.extension;
            sink = format.open_sink(file.emplace(path), options);
        });
    }

    void require_open() const {
        if (!open) fail(ErrorCode::invalid_argument, "the Writer has already committed or failed");
    }

    void write(const Cloud& batch) {
        require_open();
        open = false;  // until the batch is through, so that half a batch is never committed
        require_whole_rows(batch);
        if (!layout) layout = batch.select({}).fields;
        if (!std::ranges::equal(*layout, batch.fields, same_layout)) {
            fail(ErrorCode::invalid_argument, "a batch has different fields from the first");
        }
        const std::size_t rows = batch.size();
        std::size_t done = 0;
        do {
            const std::size_t end = std::min(rows, done + points_between_reports);
            sink->write(batch, done, end);
            done = end;
            report(options.progress, "write",
                   rows == 0 ? 1 : static_cast<double>(done) / static_cast<double>(rows));
        } while (done < rows);
        open = true;
    }

    void commit() {
        if (!layout) write({});
        require_open();
        open = false;
        sink->finish();
        file->commit();
    }

    FileName name;
    WriteOptions options;
    std::optional<OutputFile> file;
    std::unique_ptr<Sink> sink;
    std::optional<std::vector<Field>> layout;
    bool open = true;
};

}  // namespace

struct Writer::Impl : Output {
    using Output::Output;
};

Writer::Writer(const std::filesystem::path& path, const WriteOptions& options)
    : impl_(std::make_unique<Impl>(path, options)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(const Cloud& batch) {
    impl_->name.in_errors([&] { impl_->write(batch); });
}

void Writer::commit() {
    impl_->name.in_errors([&] { impl_->commit(); });
}

void write(const std::filesystem::path& path, const Cloud& cloud, const WriteOptions& options) {
    Output output(path, options);
    output.name.in_errors([&] {
        output.sink->expect_one_batch();
        output.write(cloud);
        output.commit();
    });
}

void check_writable(const std::filesystem::path& path, const WriteOptions& options) {
    const Writer never_committed(path, options);
}

}  // namespace pointcl::io
