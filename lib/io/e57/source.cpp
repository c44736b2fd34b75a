#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "io/copy_strided.hpp"
#include "io/crs/crs.hpp"
#include "io/e57/e57.hpp"
#include "io/e57/fields.hpp"
#include "io/e57/value_reader.hpp"
#include "io/lower_case.hpp"
#include "io/table/columns.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::e57 {
namespace {

/// Fewer rows are not worth a thread.
constexpr std::size_t rows_for_thread = 8192;

Crs read_crs(const std::string& text, const Warn& warn) {
    constexpr Vector3 metres{1, 1, 1};
    constexpr std::string_view epsg = "epsg:";
    Crs crs;
    try {
        const bool coded = lower_case(text).starts_with(epsg);
        const auto code = coded ? parse_number<int>(trim(text.substr(epsg.size()))) : std::nullopt;
        crs = code ? crs_from_epsg(*code) : crs_from_wkt(text);
    } catch (const Error& error) {
        warn(fmt::format("the CRS '{}' is ignored: {}", excerpt(text), error.what()));
    }
    if (crs.metres_per_unit.value_or(metres) != metres) {
        warn(fmt::format("the CRS ({}) is not in metres, but E57 lengths are; name the unit if these are not",
                         excerpt(crs.name)));
    }
    if (!crs.geographic) crs.metres_per_unit = metres;
    return crs;
}

Vector3 from_spherical(const Vector3& point) {
    const auto [range, azimuth, elevation] = point;
    const double level = range * std::cos(elevation);
    return {level * std::cos(azimuth), level * std::sin(azimuth), range * std::sin(elevation)};
}

class E57Source final : public Source {
public:
    E57Source(const std::filesystem::path& path, const ReadOptions& options)
        : file_(path),
          limit_(options.memory_limit),
          description_(read_description(file_, limit_)),
          table_(make_table(description_.scans, options)),
          crs_(read_crs(description_.coordinate_metadata, options.warn)),
          numbers_scans_(description_.several_scans && !options.coordinates_only) {
        for (const Scan& scan : description_.scans) total_ += scan.count;
        if (numbers_scans_) table_.fields.push_back({std::string(scan_number_name), DataType::uint32});
        if (description_.images > 0 && !options.coordinates_only) {
            options.warn(fmt::format("only the points are read, not the images ({})", description_.images));
        }
    }

    [[nodiscard]] std::optional<std::uint64_t> size() const override { return total_; }

    [[nodiscard]] double fraction_read() const override {
        return done_ == total_ ? 1 : static_cast<double>(done_) / static_cast<double>(total_);
    }

    Cloud read(std::size_t max_points) override {
        Cloud cloud{.fields = table_.fields, .crs = crs_};
        // Values may take few bits or none, so the file's size backs only so much room.
        reserve_rows(cloud, std::min<std::uint64_t>(
                                {max_points, total_ - done_, 2 * file_.size() / (3 + cloud.fields.size())}));
        read_more(cloud, max_points);
        return cloud;
    }

    void read_more(Cloud& cloud, std::size_t max_points) override {
        const std::size_t block_rows =
            limit_.share(4, std::size_t{4} << 20) / (stored_.size() * sizeof(double));
        for (std::size_t wanted = std::min<std::uint64_t>(max_points, total_ - done_); wanted > 0;) {
            if (left_in_scan_ == 0) open_next_scan();
            const auto rows = std::min<std::uint64_t>({wanted, block_rows, left_in_scan_});
            append_rows(cloud, rows);
            wanted -= rows;
            left_in_scan_ -= rows;
            done_ += rows;
        }
    }

private:
    void open_next_scan() {
        scan_ = &description_.scans[next_scan_];
        roles_ = &table_.roles[next_scan_++];
        left_in_scan_ = scan_->count;
        readers_.clear();
        for (const std::size_t stream : roles_->coordinates) readers_.emplace_back(file_, *scan_, stream);
        for (const Roles::Feed& feed : roles_->feeds) readers_.emplace_back(file_, *scan_, feed.stream);
    }

    void append_rows(Cloud& cloud, std::size_t rows) {
        const std::size_t first = cloud.size();
        const auto grow = [&](Field& field) {
            field.bytes.resize((first + rows) * size_of(field.type));
            return &field.bytes[first * size_of(field.type)];
        };
        const std::size_t coordinates = roles_->coordinates.size();
        // Growing the cloud is a task too, since its page faults cost as much as decoding.
        const std::size_t tasks = 1 + readers_.size();
        parallel_for(tasks, rows < rows_for_thread ? tasks : 1, [&](std::size_t begin, std::size_t end) {
            if (begin == 0) cloud.xyz.resize(3 * (first + rows));
            for (std::size_t i = std::max<std::size_t>(begin, 1) - 1; i + 1 < end; ++i) {
                if (i < coordinates) {
                    stored_[i].resize(rows);
                    readers_[i].read(rows, DataType::float64, stored_[i].data());
                } else {
                    Field& field = cloud.fields[roles_->feeds[i - coordinates].field];
                    readers_[i].read(rows, field.type, grow(field));
                }
            }
        });
        for (Field& field : cloud.fields) grow(field);  // those that this scan lacks
        if (numbers_scans_) copy_strided(&scan_->number, 0, grow(cloud.fields.back()), 4, 4, rows);
        parallel_for(rows, rows_for_thread, [&](std::size_t begin, std::size_t end) {
            place_points(begin, end, &cloud.xyz[3 * first]);
        });
    }

    void place_points(std::size_t begin, std::size_t end, double* xyz) const {
        const Pose pose = scan_->pose;
        const bool moves = pose != Pose{};
        const bool has_state = roles_->coordinates.size() > 3;
        for (std::size_t row = begin; row < end; ++row) {
            Vector3 point{stored_[0][row], stored_[1][row], stored_[2][row]};
            if (roles_->spherical) point = from_spherical(point);
            if (moves) point = pose.apply(point);
            if (has_state && stored_[3][row] != 0) point.fill(std::numeric_limits<double>::quiet_NaN());
            for (std::size_t axis = 0; axis < 3; ++axis) xyz[3 * row + axis] = point[axis];
        }
    }

    RegularFile file_;
    MemoryLimit limit_;
    Description description_;
    Table table_;
    Crs crs_;
    bool numbers_scans_;
    std::uint64_t total_ = 0;
    std::uint64_t done_ = 0;

    std::size_t next_scan_ = 0;
    const Scan* scan_ = nullptr;
    const Roles* roles_ = nullptr;
    std::uint64_t left_in_scan_ = 0;
    std::vector<ValueReader> readers_;  // of the coordinates, then of the feeds
    std::array<std::vector<double>, 4> stored_;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    return std::make_unique<E57Source>(path, options);
}

}  // namespace pointcl::io::e57
