#include <fmt/format.h>

#include <pointcl/replay.hpp>

#include "core/fail.hpp"
#include "survey/page/scene.hpp"
#include "survey/replay/reel.hpp"

namespace pointcl::survey {
namespace {

std::string replay_json(const Reel& reel) {
    std::vector<std::string> frames;
    for (const auto& [points, facts, span] : reel.frames()) {
        frames.push_back(fmt::format(R"({{{},"shown":{},"span":{{"frames":{},"sent":{},"stale":{}}}}})",
                                     facts, points.size(), span.frames, span.sent, span.stale));
    }
    return fmt::format(R"({{"every":{},"frames":[{}]}})", reel.every(), fmt::join(frames, ","));
}

std::string scene_of(const Reel& reel, const std::string& title) {
    SceneNotes notes{.title = title, .units = {.metres = true}, .replay = replay_json(reel)};
    Thinner::Thinned shown;
    shown.cloud.xyz.reserve(3 * reel.points());
    for (const Reel::Frame& frame : reel.frames()) {
        frame.points.append_to(shown.cloud.xyz);
        notes.points += frame.points.size_before_thinning();
    }
    notes.valid_points = notes.points;
    return scene_json(shown, notes);
}

}  // namespace

struct Replay::Impl {
    io::OutputFile file;
    std::string title;
    Reel reel;
};

Replay::Replay(const std::filesystem::path& path, const ReplayOptions& options) {
    check_page_points(options.max_points);
    impl_ = std::make_unique<Impl>(Impl{io::OutputFile(path),
                                        options.title.empty() ? path.stem().string() : options.title,
                                        Reel(options.max_points)});
}

Replay::Replay(Replay&&) noexcept = default;
Replay& Replay::operator=(Replay&&) noexcept = default;
Replay::~Replay() = default;

void Replay::add(const PointView& points, const ReplayFrame& frame) {
    if (!impl_) fail(ErrorCode::invalid_argument, "Replay::add: the replay has ended");
    impl_->reel.add(points, frame);
}

void Replay::commit() {
    if (!impl_) fail(ErrorCode::invalid_argument, "Replay::commit: the replay has ended");
    const std::unique_ptr<Impl> ended = std::move(impl_);
    const std::string page = viewer_html(scene_of(ended->reel, ended->title));
    ended->file.append(std::as_bytes(std::span(page)));
    ended->file.commit();
}

}  // namespace pointcl::survey
