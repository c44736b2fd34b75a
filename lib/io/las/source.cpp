#include <cmath>

#include "core/fail.hpp"
#include "io/las/crs_records.hpp"
#include "io/las/extra_bytes.hpp"
#include "io/las/las.hpp"
#include "io/las/packing.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

class PlainReader final : public RecordReader {
public:
    PlainReader(const RegularFile& file, const Metadata& las, const ReadOptions& options)
        : file_(file),
          record_size_(las.record_size()),
          position_(las.points_start()),
          buffer_bytes_(MemoryLimit(options.memory_limit).share(4, std::size_t{4} << 20)) {
        const std::uint64_t room = (las.points_end(file) - position_) / record_size_;
        if (room < las.count()) {
            fail(ErrorCode::invalid_data,
                 "the file is cut short: its header counts {} points, but it holds {}", las.count(), room);
        }
        if (room > las.count()) {
            options.warn(
                fmt::format("the header counts {} points, but the file has room for {}; the rest is ignored",
                            las.count(), room));
        }
    }

    ByteSpan next(std::size_t wanted) override {
        buffer_.resize(std::min(wanted, buffer_bytes_ / record_size_) * record_size_);
        file_.read_into(position_, buffer_);
        position_ += buffer_.size();
        return buffer_;
    }

private:
    const RegularFile& file_;
    std::size_t record_size_;
    std::uint64_t position_;
    std::size_t buffer_bytes_;
    Bytes buffer_;
};

class LasSource final : public Source {
public:
    LasSource(const std::filesystem::path& path, const ReadOptions& options)
        : file_(std::make_shared<RegularFile>(path)),
          las_(std::make_shared<Metadata>(read_metadata(file_, options.warn))) {
        if (las_->compressed()) {
            reader_ = open_laz_reader(*file_, *las_, options);
        } else {
            reader_ = std::make_unique<PlainReader>(*file_, *las_, options);
        }
        const std::vector<Extra> extras = read_extras(*las_, options.warn);
        if (!options.coordinates_only) {
            columns_ = standard_columns(las_->format());
            for (const Extra& extra : extras) columns_.push_back(extra.column);
        }
        las_->crs = read_crs(*las_, options.warn);
    }

    [[nodiscard]] std::optional<std::uint64_t> size() const override { return las_->count(); }

    [[nodiscard]] std::optional<Box> stated_box() const override {
        const auto [max_x, min_x, max_y, min_y, max_z, min_z] = header::box.get(las_->header);
        const Box box{{min_x, min_y, min_z}, {max_x, max_y, max_z}};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool finite = std::isfinite(box.min[axis]) && std::isfinite(box.max[axis]);
            if (!finite || box.min[axis] > box.max[axis]) return std::nullopt;
        }
        return box;
    }

    [[nodiscard]] double fraction_read() const override {
        return done_ == las_->count() ? 1 : static_cast<double>(done_) / static_cast<double>(las_->count());
    }

    Cloud read(std::size_t max_points) override {
        Cloud cloud{.crs = las_->crs, .details = las_};
        for (const Column& column : columns_) cloud.fields.push_back(column.field);
        // The count of a LAZ file is only a claim until its points are decoded.
        const auto backed = std::min<std::uint64_t>(
            {max_points, las_->count() - done_, 16 * file_->size() / las_->record_size()});
        reserve_rows(cloud, backed);
        read_more(cloud, max_points);
        return cloud;
    }

    void read_more(Cloud& cloud, std::size_t max_points) override {
        const Grid grid = las_->grid();
        const std::size_t record_size = las_->record_size();
        std::size_t wanted = std::min<std::uint64_t>(max_points, las_->count() - done_);
        while (wanted > 0) {
            if (waiting_.empty()) waiting_ = reader_->next(wanted);
            const std::size_t rows = std::min(wanted, waiting_.size() / record_size);
            unpack(waiting_.first(rows * record_size), record_size, grid, columns_, cloud);
            waiting_ = waiting_.subspan(rows * record_size);
            wanted -= rows;
            done_ += rows;
        }
    }

private:
    std::shared_ptr<const RegularFile> file_;
    std::shared_ptr<Metadata> las_;
    std::unique_ptr<RecordReader> reader_;
    std::vector<Column> columns_;
    ByteSpan waiting_;
    std::uint64_t done_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    return std::make_unique<LasSource>(path, options);
}

}  // namespace pointcl::io::las
