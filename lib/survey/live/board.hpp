#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include <pointcl/watch.hpp>

namespace pointcl::survey::live {

/// What pages are told. The watcher writes it, and the server's threads read it.
class Board {
public:
    struct State {
        std::vector<WatchedScan> scans;
        std::shared_ptr<const std::string> scene;
        std::string regions = R"({"type":"FeatureCollection","features":[]})";
        std::string regions_revision;
        std::string regions_error;
        std::string verdict = "null";
    };

    Board();

    /// Makes a new revision, if anything changes.
    void change(const std::function<void(State&)>& edit);

    /// Waits a while for a revision other than this one.
    void wait(std::uint64_t revision, std::chrono::seconds longest) const;
    /// Ends all waiting, now and later.
    void close();

    [[nodiscard]] std::shared_ptr<const std::string> state_json() const;
    [[nodiscard]] std::shared_ptr<const std::string> scene_json() const;

private:
    [[nodiscard]] std::string describe() const;

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    State state_;
    std::uint64_t revision_;
    std::uint64_t scene_revision_;
    std::shared_ptr<const std::string> json_;
    bool closed_ = false;
};

}  // namespace pointcl::survey::live
