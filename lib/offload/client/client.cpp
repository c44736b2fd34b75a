#include "offload/client/connection.hpp"
#include "offload/codec/encoder.hpp"
#include "offload/options.hpp"
#include "offload/track/tracker.hpp"

namespace pointcl::offload {
namespace {

ClientOptions checked(ClientOptions options) {
    require_within(options.slices, 1, max_slices, "stream: the number of slices");
    require_within(options.fine_step, 1e-6, 1e3, "stream: the fine step");
    if (options.coarse_step != 0)
        require_within(options.coarse_step, options.fine_step, 1e3, "stream: the coarse step");
    require_within(options.min_motion, 0, 1e3, "stream: the least motion");
    require_within(options.timeout, 0.5, 3600, "stream: the timeout");
    if (options.link_rate != 0) require_within(options.link_rate, 0.01, 1e6, "stream: the link's rate");
    require_within(options.link_delay, 0, 10, "stream: the link's delay");
    return options;
}

}  // namespace

struct Client::Impl {
    explicit Impl(const ClientOptions& given) : options(checked(given)), connection(options) {}

    FrameResult push(const PointView& points) {
        const auto start = Clock::now();
        require_frame_size(points);
        Connection::Status status = connection.take_status();
        FrameResult result{.frame = frames++, .stale = status.is_stale};
        if (status.voxel_size == 0) return result;
        if (status.result) {
            cached = std::move(status.result);
            result.answer = {cached->frame, cached->findings.boxes, status.latency};
        }
        frame.assign(points, status.voxel_size);
        result.left_out = frame.too_far;

        const auto tracking = [&](const auto& work) {
            const auto before = Clock::now();
            work();
            result.tracking_seconds += seconds_since(before);
        };
        bool sends = status.is_connected;
        if (estimates_motion()) {
            tracking([&] {
                if (result.answer) tracker.adopt(cached->frame, cached->findings);
                tracker.forget_all_but(status.awaited);
                tracker.observe(result.frame, frame);
                if (options.adaptive)
                    sends =
                        sends && !status.is_busy && (status.lacks_answer || lacks_detail() || has_changed());
            });
        }
        // The boxes are followed last, since the server need not wait for that.
        if (sends) result.bytes = send(result.frame, start);
        if (!cached) return result;
        result.source_frame = cached->frame;
        result.boxes = cached->findings.boxes;
        if (options.tracking) tracking([&] { result.boxes = tracker.follow_boxes(); });
        return result;
    }

    [[nodiscard]] bool estimates_motion() const { return options.tracking || options.adaptive; }

    /// The last frame that was sent had an object outside its regions, so that box is coarse.
    [[nodiscard]] bool lacks_detail() const {
        return mask && cached && cached->frame == last_sent &&
               !std::ranges::all_of(cached->findings.boxes,
                                    [&](const Detection& box) { return mask->holds_position(box.centre); });
    }

    [[nodiscard]] bool has_changed() const {
        const std::optional<Change> change = tracker.change(options.min_motion);
        return !change || change->motion >= options.min_motion ||
               change->new_blocks >= options.min_new_blocks;
    }

    std::size_t send(std::uint64_t number, Clock::time_point taken) {
        const double voxel_size = frame.grid.voxel_size;
        last_sent = number;
        if (options.roi && cached)
            mask.emplace(frame.grid, estimates_motion() ? tracker.regions() : cached->findings.regions);
        const std::uint32_t fine_shift = shift_for(options.fine_step, voxel_size);
        const std::uint32_t coarse_shift =
            options.coarse_step > 0 ? shift_for(options.coarse_step, voxel_size) : voxel_bits;
        std::size_t bytes = 0;
        if (estimates_motion()) tracker.keep();
        connection.begin_frame(number, taken);
        try {
            encoder.encode(
                frame, number,
                {std::max(coarse_shift, fine_shift), fine_shift, mask ? &*mask : nullptr, options.slices},
                [&](std::string slice) {
                    bytes += slice.size();
                    connection.send(number, std::move(slice));
                });
        } catch (const std::exception& error) {
            connection.give_up(number, error.what());
        }
        return bytes;
    }

    ClientOptions options;
    Frame frame;
    Tracker tracker;
    Encoder encoder;
    std::optional<Result> cached;
    std::uint64_t frames = 0;
    std::uint64_t last_sent = 0;
    std::optional<RegionMask> mask;  ///< Of that frame.
    Connection connection;
};

Client::Client(const ClientOptions& options) {
    try {
        impl_ = std::make_unique<Impl>(options);
    } catch (const zmq::error_t& error) {
        fail(ErrorCode::io, "stream: cannot connect to {}: {}", options.server, error.what());
    }
}

Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

FrameResult Client::push(const PointView& frame) {
    return impl_->push(frame);
}

bool Client::wait(double seconds) {
    return impl_->connection.wait(seconds);
}

ClientStatistics Client::statistics() const {
    ClientStatistics statistics = impl_->connection.statistics();
    statistics.frames = impl_->frames;
    return statistics;
}

}  // namespace pointcl::offload
