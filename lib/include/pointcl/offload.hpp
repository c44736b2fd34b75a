#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/context.hpp>
#include <pointcl/detection.hpp>
#include <pointcl/error.hpp>
#include <pointcl/model.hpp>
#include <pointcl/point_view.hpp>

/// Finds objects in a stream of LIDAR frames, on another machine. Frames are in metres with z up, and times
/// in seconds. See docs/offload.md.
namespace pointcl::offload {

inline constexpr int default_port = 7460;
inline constexpr std::size_t max_frame_points = 1 << 21;

/// Receives a line for the user, from any of the object's threads. It must not throw.
using Log = std::function<void(const std::string& message)>;

/// The built-in model, which finds cars and people.
POINTCL_API Model street_model();

struct DetectorOptions {
    /// The model's classes that get boxes; by default all but "background", "ground" and "other".
    std::vector<std::string> classes;
    double min_score = 0.8;  ///< A box's score is the mean probability of its voxels.
    std::size_t min_voxels = 10;
    double gap = 0.6;  ///< Voxels of one class whose centres are this near, seen from above, are one object.
    /// Voxels that belong to some object with this probability make the regions of interest.
    double candidate_score = 0.02;
};

/// What a server does with a frame, here and at once.
class POINTCL_API Detector {
public:
    /// The model is a sparse segmenter whose only feature is "one".
    Detector(const Context& context, const Model& model, const DetectorOptions& options = {});
    Detector(Detector&&) noexcept;
    Detector& operator=(Detector&&) noexcept;
    ~Detector();

    /// The boxes descend by score.
    std::vector<Detection> detect(const PointView& frame);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// Pairs boxes of one class, the best first. Gives each pair's intersection over union, and a 0 for each box
/// of either list that is left over.
POINTCL_API std::vector<double> overlaps(const std::vector<Detection>& found,
                                         const std::vector<Detection>& truth);

/// Writes a new CURVE key to NAME.key, which only its owner can read, and its public half to NAME.pub. It
/// replaces no file.
POINTCL_API void make_keys(const std::filesystem::path& name);

struct ServerOptions {
    std::string host = "127.0.0.1";            ///< Any address but loopback needs `key` and `allow`.
    int port = default_port;                   ///< 0 takes any that is free.
    std::filesystem::path key;                 ///< The server's .key file.
    std::vector<std::filesystem::path> allow;  ///< Files that hold the .pub lines of the clients.
    std::size_t max_clients = 16;
    DetectorOptions detector;
    Log log;
};

struct ServerStatistics {
    std::size_t clients = 0;     ///< Now.
    std::uint64_t answered = 0;  ///< Frames.
    std::uint64_t dropped = 0;   ///< Frames that gave way to a newer one, or whose client left.
    std::uint64_t refused = 0;   ///< Messages.
};

/// Serves on threads of its own, for as long as it lives.
class POINTCL_API Server {
public:
    /// Returns once the kernels are compiled and the port is open.
    Server(const Context& context, const Model& model, const ServerOptions& options = {});
    Server(Server&&) noexcept;
    Server& operator=(Server&&) noexcept;
    ~Server();

    [[nodiscard]] std::string address() const;  ///< Such as "127.0.0.1:7460".
    [[nodiscard]] ServerStatistics statistics() const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

struct ClientOptions {
    std::string server = "127.0.0.1";  ///< HOST or HOST:PORT.
    std::filesystem::path key;         ///< The client's .key file.
    std::filesystem::path server_key;  ///< The server's .pub file.

    bool roi = true;       ///< Sends only the regions of interest at the fine step.
    int slices = 4;        ///< From 1, which sends frames whole, to 64.
    bool tracking = true;  ///< Moves the last answer's boxes to each frame.
    bool adaptive = true;  ///< Sends a frame only if the last has arrived, and enough has changed.

    /// A coordinate that is sent is off by at most half of its step. Each is rounded down to the model's
    /// voxel size times a power of two, and kept between a 64th of a voxel and 4 voxels.
    double fine_step = 0.025;
    double coarse_step = 0;          ///< By default the voxel size.
    double min_motion = 0.25;        ///< Enough change: the scene has moved this far on average,
    std::size_t min_new_blocks = 1;  ///< or something has come or gone in this many blocks.
    double timeout = 1;              ///< Boxes are stale once the server or an answer is this late.

    /// Emulates a link, each way: its rate in Mbit/s, or 0 for no limit, and its delay.
    double link_rate = 0;
    double link_delay = 0;
    Log log;
};

/// What the server found in a frame.
struct Answer {
    std::uint64_t frame = 0;
    std::vector<Detection> boxes;
    double latency = 0;  ///< From the call of `push` to its arrival.
};

struct FrameResult {
    std::uint64_t frame = 0;  ///< From 0.
    std::vector<Detection> boxes;
    std::optional<std::uint64_t> source_frame;  ///< The one in which the server found them.
    bool stale = true;                          ///< There is no answer yet, or the server is gone or late.
    std::size_t bytes = 0;                      ///< Of the frame as it was queued for sending, or 0.
    std::size_t left_out = 0;  ///< Valid points that lie too far from the middle of the frame.
    double tracking_seconds = 0;
    std::optional<Answer> answer;  ///< The newest, if one has come since the last frame.
};

struct ClientStatistics {
    std::uint64_t frames = 0;
    std::uint64_t sent = 0;  ///< Frames that did not give way to a newer one.
    std::uint64_t answered = 0;
    std::uint64_t bytes = 0;  ///< Of those sent.
    double mean_latency = 0;
};

/// Needs no OpenCL device. It connects, and reconnects, on a thread of its own.
class POINTCL_API Client {
public:
    explicit Client(const ClientOptions& options = {});
    Client(Client&&) noexcept;
    Client& operator=(Client&&) noexcept;
    ~Client();

    /// Gives the next frame's boxes, and never waits for the server. Invalid points are passed over.
    FrameResult push(const PointView& frame);

    /// Waits until the server is there and owes no answer. False if the time runs out first.
    bool wait(double seconds);

    [[nodiscard]] ClientStatistics statistics() const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace pointcl::offload
