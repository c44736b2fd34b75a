#include <future>
#include <thread>

#include <pointcl/frame_reader.hpp>

#include "commands.hpp"
#include "detector_model.hpp"
#include "stream_outputs.hpp"

namespace cli {
namespace {

namespace offload = pointcl::offload;
using Clock = std::chrono::steady_clock;
using Boxes = std::vector<pointcl::Detection>;

constexpr double default_rate = 10;
constexpr double good_iou = 0.75;
constexpr double glance = 0.05;  ///< Seconds between looks at Ctrl-C.

/// The frames that can be read, in metres.
class Frames {
public:
    explicit Frames(Run& run)
        : run_(run),
          reader_(std::make_shared<pointcl::io::FrameReader>(run.arguments.job.inputs,
                                                             offload::max_frame_points, reading(run))),
          are_piped_(std::ranges::count(reader_->files(), "-") > 0) {}

    [[nodiscard]] bool are_piped() const { return are_piped_; }

    [[nodiscard]] const std::vector<Path>& files() const { return reader_->files(); }

    /// False at the end, and after Ctrl-C. A damaged file is an error that waits for the end of the run.
    bool next(bool reports_errors = true) {
        while (stop_signal() == 0) {
            std::string place;
            try {
                frame_ = are_piped_ ? read_unless_stopped() : reader_->read();
                if (!frame_) return false;
                place = frame_->file.string() + ": ";
                pointcl::Extent extent;
                extent.add(frame_->cloud.points());
                units_ = pointcl::io::resolve_units(frame_->cloud.crs, extent.box, run_.arguments.job.unit,
                                                    run_.warn());
                return stop_signal() == 0;
            } catch (const pointcl::Error& error) {
                // Wrong options or units at the start would be wrong for every frame.
                if (!units_ && (error.code() == pointcl::ErrorCode::invalid_argument || !place.empty()))
                    throw;
                if (reports_errors) run_.fail(place + error.what());
            }
        }
        return false;
    }

    [[nodiscard]] const Path& file() const { return frame_->file; }
    [[nodiscard]] pointcl::PointView points() const { return frame_->cloud.points().scaled(units_->scale); }

private:
    static pointcl::io::ReadOptions reading(Run& run) {
        pointcl::io::ReadOptions options = run.job().read;
        options.progress = {};
        return options;
    }

    /// A silent pipe never lets go of the thread that reads it.
    std::optional<pointcl::io::Frame> read_unless_stopped() {
        std::packaged_task task([reader = reader_] { return reader->read(); });
        auto frame = task.get_future();
        std::thread(std::move(task)).detach();
        while (frame.wait_for(std::chrono::duration<double>(glance)) == std::future_status::timeout)
            if (stop_signal() != 0) return {};
        return frame.get();
    }

    Run& run_;
    std::shared_ptr<pointcl::io::FrameReader> reader_;
    bool are_piped_;
    std::optional<pointcl::io::Frame> frame_;
    std::optional<pointcl::io::Units> units_;
};

std::vector<Boxes> find_truth(Run& run) {
    Frames frames(run);
    if (frames.are_piped()) usage_error("--truth reads the frames twice, so it needs files");
    const pointcl::Model model = detector_model(run.arguments);
    const pointcl::Context context = detector_context(run.arguments);
    offload::Detector detector(context, model, run.arguments.offload.server.detector);
    std::vector<Boxes> truth;
    while (frames.next(false)) truth.push_back(detector.detect(frames.points()));
    run.report_device(context.device().name(), context.timings());
    return truth;
}

struct Mean {
    double sum = 0;
    double count = 0;

    void add(double value) {
        sum += value;
        count += 1;
    }
    [[nodiscard]] std::optional<double> value() const {
        return count > 0 ? std::optional(sum / count) : std::nullopt;
    }
    [[nodiscard]] Json json() const { return count > 0 ? Json(sum / count) : Json(); }
};

struct Tally {
    void add(StreamedFrame& frame, const std::vector<Boxes>& truth) {
        const offload::FrameResult& result = frame.result;
        stale += result.stale;
        tracking_ms.add(1e3 * result.tracking_seconds);
        if (result.frame >= truth.size()) return;
        frame.truth = &truth[result.frame];
        Mean own;
        for (const double value : offload::overlaps(result.boxes, *frame.truth)) {
            own.add(value);
            iou.add(value);
            misplaced.add(value < good_iou);
        }
        frame.mean_iou = own.value();
        if (!result.answer) return;
        for (const double value : offload::overlaps(result.answer->boxes, truth[result.answer->frame]))
            answer_iou.add(value);
    }

    std::size_t stale = 0;
    Mean tracking_ms;
    Mean iou;
    Mean misplaced;
    Mean answer_iou;
};

void report(Run& run, const offload::ClientStatistics& statistics, const Tally& tally) {
    run.json["frames"] = statistics.frames;
    run.json["sent"] = statistics.sent;
    run.json["answered"] = statistics.answered;
    run.json["stale"] = tally.stale;
    run.json["bytes"] = statistics.bytes;
    run.json["latency_ms"] = statistics.answered ? Json(1e3 * statistics.mean_latency) : Json();
    run.json["tracking_ms"] = tally.tracking_ms.json();
    run.say("frames", "{} ({} sent, {} answered, {} stale)", grouped(statistics.frames),
            grouped(statistics.sent), grouped(statistics.answered), grouped(tally.stale));
    run.say("bytes", "{}", grouped(statistics.bytes));
    if (statistics.answered) run.say("latency", "{:.1f} ms", 1e3 * statistics.mean_latency);
    run.say("tracking", "{:.1f} ms a frame", tally.tracking_ms.value().value_or(0));
    if (run.arguments.offload.model.empty()) return;
    run.json["mean_iou"] = tally.iou.json();
    run.json["misplaced"] = tally.misplaced.json();
    run.json["answer_iou"] = tally.answer_iou.json();
    if (const auto iou = tally.iou.value())
        run.say("mean IoU", "{:.3f} ({:.0f} % of the boxes under {})", *iou, 100 * *tally.misplaced.value(),
                good_iou);
}

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

bool wait_for(offload::Client& client, double seconds) {
    const auto start = Clock::now();
    while (!client.wait(glance))
        if (stop_signal() != 0 || seconds_since(start) >= seconds) return false;
    return true;
}

void sleep_until(Clock::time_point start, double seconds) {
    while (stop_signal() == 0 && seconds_since(start) < seconds)
        std::this_thread::sleep_for(
            std::chrono::duration<double>(std::min(glance, seconds - seconds_since(start))));
}

}  // namespace

void stream_command(Run& run) {
    const OffloadArguments& arguments = run.arguments.offload;
    Frames frames(run);
    StreamOutputs outputs(run, frames.files());
    offload::ClientOptions options = arguments.client;
    options.log = [&](const std::string& line) { run.note("pointcl: " + line); };
    offload::Client client(options);
    const std::vector<Boxes> truth = arguments.model.empty() ? std::vector<Boxes>{} : find_truth(run);
    if (!wait_for(client, arguments.wait) && stop_signal() == 0)
        run.warn()(fmt::format("not connected to {}; going on without a server", options.server));

    const double interval = arguments.rate ? 1 / *arguments.rate : frames.are_piped() ? 0 : 1 / default_rate;
    Tally tally;
    std::optional<Clock::time_point> start;
    for (double due = 0; frames.next(); due += interval) {
        if (!start) start = Clock::now();
        // After a stall it goes on at the rate, and does not rush to catch up.
        due = std::max(due, seconds_since(*start));
        sleep_until(*start, due);
        StreamedFrame frame{frames.file(), frames.points(), due, client.push(frames.points())};
        tally.add(frame, truth);
        if (frame.result.left_out > 0)
            run.warn()("points that lie too far from the middle of their frame are left out");
        if (!outputs.add(frame)) break;
    }
    take_time_to_stop();
    const offload::ClientStatistics so_far = client.statistics();
    if (so_far.sent > 0) wait_for(client, so_far.answered > 0 ? options.timeout : arguments.wait);
    if (start) outputs.commit();

    const offload::ClientStatistics statistics = client.statistics();
    report(run, statistics, tally);
    if (stop_signal() != 0) return;
    if (!start) run.fail("there was no frame to stream");
    if (start && statistics.answered == 0)
        run.fail(fmt::format("the server at {} answered no frame", options.server));
}

}  // namespace cli
