#include "core/fail.hpp"
#include "io/las/las.hpp"
#include "io/las/plan.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{4} << 20;

void set_counts(Metadata& las, const Summary& summary) {
    const bool narrow = summary.count <= UINT32_MAX;
    if (las.minor_version() >= 4) {
        std::array<std::uint64_t, 15> by_return{};
        std::copy_n(&summary.by_return[1], by_return.size(), by_return.begin());
        header::count.set(las.header, summary.count);
        header::by_return.set(las.header, by_return);
    } else if (!narrow) {
        fail(ErrorCode::unsupported, "LAS 1.{} cannot count {} points", las.minor_version(), summary.count);
    }
    // 1.4 wants zero here for files that an older reader cannot read.
    const bool legacy = las.minor_version() < 4 || (narrow && las.format() < first_extended_format);
    std::array<std::uint32_t, 5> by_return{};
    if (legacy) std::copy_n(&summary.by_return[1], by_return.size(), by_return.begin());
    header::legacy_count.set(las.header, legacy ? static_cast<std::uint32_t>(summary.count) : 0);
    header::legacy_by_return.set(las.header, by_return);
}

void set_box(Metadata& las, const Summary& summary, const Grid& grid) {
    std::array<double, 6> box{};
    for (std::size_t axis = 0; axis < 3 && summary.count > 0; ++axis) {
        const double first = summary.min[axis] * grid.scale[axis] + grid.offset[axis];
        const double last = summary.max[axis] * grid.scale[axis] + grid.offset[axis];
        box[2 * axis] = std::max(first, last);
        box[2 * axis + 1] = std::min(first, last);
    }
    header::box.set(las.header, box);
}

class LasSink final : public Sink {
public:
    LasSink(OutputFile& file, WriteOptions options) : file_(file), options_(std::move(options)) {
        if (options_.format == "laz") require_laszip();
        if (!file.can_overwrite()) {
            fail(ErrorCode::unsupported, "LAS and LAZ must go to a regular file, not a stream");
        }
    }

    void expect_one_batch() override { only_batch_ = true; }

    void write(const Cloud& cloud, std::size_t begin, std::size_t end) override {
        offered_ += end - begin;
        if (!plan_) {
            // The plan waits for valid points, since it depends on their values.
            Extent extent;
            if (begin == 0) extent.add(cloud.points());
            if (extent.valid_points == 0) {
                empty_ = cloud.select({});
                return;
            }
            start(cloud, extent);
        }
        const std::size_t step =
            MemoryLimit(options_.memory_limit).share(8, buffer_bytes) / plan_->packing.blank.size();
        for (; begin < end; begin += step) {
            summary_.add(pack(plan_->packing, cloud, begin, std::min(end, begin + step), records_));
            laz_ ? laz_->write(records_) : file_.append(records_);
        }
    }

    void finish() override {
        if (!plan_) start(empty_, {});
        if (laz_) laz_->finish();
        write_evlrs();
        set_counts(plan_->las, summary_);
        set_box(plan_->las, summary_, plan_->packing.grid);
        file_.overwrite(0, plan_->las.header);
        if (const std::uint64_t invalid = offered_ - summary_.count; invalid > 0) {
            options_.warn(fmt::format("left out {} invalid point{}, since LAS cannot store NaN or infinity",
                                      invalid, invalid == 1 ? "" : "s"));
        }
    }

private:
    void start(const Cloud& first, const Extent& extent) {
        plan_ = make_plan(first, extent, only_batch_, options_);
        Metadata& las = plan_->las;
        if (options_.format == "laz") {
            laz_ =
                open_laz_writer(file_, las.format(), las.record_size(), MemoryLimit(options_.memory_limit));
            las.records.push_back(laz_->description());
            header::format.set(las.header, static_cast<std::uint8_t>(las.format() | header::compressed));
        }
        file_.append(las.header);
        std::uint32_t count = 0;
        for (const Record& record : las.records) {
            if (record.extended()) continue;
            record.write(file_);
            ++count;
        }
        file_.append(las.padding);
        header::vlr_count.set(las.header, count);
        header::points_start.set(las.header, static_cast<std::uint32_t>(file_.size()));
    }

    void write_evlrs() {
        Metadata& las = plan_->las;
        const std::uint64_t evlrs_start = file_.size();
        std::uint64_t waveforms_start = 0;
        std::uint32_t count = 0;
        for (const Record& record : las.records) {
            if (!record.extended()) continue;
            // Points give their waveform's place from the start of this record, so they need no change.
            if (record.waveforms) waveforms_start = file_.size();
            record.write(file_);
            ++count;
        }
        if (las.minor_version() >= 3) header::waveforms_start.set(las.header, waveforms_start);
        if (las.minor_version() >= 4) {
            header::evlrs_start.set(las.header, count > 0 ? evlrs_start : 0);
            header::evlr_count.set(las.header, count);
        }
    }

    OutputFile& file_;
    WriteOptions options_;
    bool only_batch_ = false;
    Cloud empty_;
    std::optional<Plan> plan_;
    std::unique_ptr<LazWriter> laz_;
    Bytes records_;
    Summary summary_;
    std::uint64_t offered_ = 0;
};

}  // namespace

std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options) {
    return std::make_unique<LasSink>(file, options);
}

}  // namespace pointcl::io::las
