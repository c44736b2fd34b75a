#include <pointcl/watch.hpp>

#include <random>

#include "core/fail.hpp"
#include "survey/coverage/verdict.hpp"
#include "survey/job/outputs.hpp"
#include "survey/live/exporter.hpp"
#include "survey/live/intake.hpp"
#include "survey/live/judge.hpp"
#include "survey/live/server.hpp"

namespace pointcl::survey {
namespace live {
namespace {

using namespace std::chrono_literals;

void check(const Job& job, const WatchOptions& options) {
    const auto require = [](bool holds, const char* rule, auto value) {
        if (!holds) fail(ErrorCode::invalid_argument, "watch: {}, not {}", rule, value);
    };
    require(options.k >= 1 && options.k <= max_k, "k must be from 1 to 1024", options.k);
    require(options.max_distance > 0 && std::isfinite(options.max_distance), "the distance must be positive",
            options.max_distance);
    require(options.max_points >= fewest_page_points && options.max_points <= most_page_points,
            "a page holds from 100 to 20 million points", options.max_points);
    require(options.port >= 0 && options.port <= UINT16_MAX, "the port must be from 0 to 65535",
            options.port);
    require(job.devices.size() <= 1, "it works on one device", job.devices.size());
    require(job.out_dir.empty() && job.only.empty(), "the outputs hold the whole site", "single scans");
    io::resolve_units({}, {}, job.unit);
}

class Watcher {
public:
    Watcher(const Job& job, const WatchOptions& options) : job_(job), options_(options) {
        if (options.once) return;
        board_.change(
            [&](Board::State& state) { state.scene = std::make_shared<std::string>(presenter_.scene()); });
        server_.emplace(gate_, options.port, board_, regions_);
        constexpr std::size_t safe_token = 16;
        if (!gate_.is_loopback() && gate_.token().size() < safe_token)
            warn("a token this short can be guessed");
        if (options.on_listening) options.on_listening(server_->url());
    }

    Report run() {
        try {
            if (!options_.once) warm_up();
            while (step()) report(job_.progress, "watch", 0);
        } catch (const Error& error) {
            if (error.code() != ErrorCode::cancelled || options_.once) throw;
            if (!is_written_ && !job_.outputs.empty())
                warn("stopped before the outputs were brought up to date; watch the folder again for them");
        }
        return summary();
    }

private:
    /// The page comes first, then the verdict, then the outputs. Returns false when all is done for good.
    bool step() {
        if (intake_.look()) {
            take_in();
        } else if (const RegionStore::Current regions = regions_.current(); regions.generation != judged_) {
            judge(regions);
        } else if (!is_written_ && (options_.once ? !intake_.is_waiting() : roster_.is_current())) {
            write(regions);
        } else if (options_.once && !intake_.is_waiting()) {
            return false;
        } else {
            intake_.wait(intake_.is_waiting() ? 25ms : 200ms);
        }
        return true;
    }

    void take_in() {
        const bool has_changed = intake_.take();
        save_ledger();
        if (!has_changed) return;
        is_written_ = false;
        const std::size_t measured = roster_.site.update(context_);
        auto scene = options_.once ? nullptr : std::make_shared<std::string>(presenter_.scene());
        regions_.locate(roster_.crs(), roster_.typical_point());
        intake_.announce(scene, measured);
    }

    void save_ledger() {
        try {
            ledger_.save();
        } catch (const Error& error) {
            warn(fmt::format("a restart may refine the scans again: {}", error.what()));
        }
    }

    void judge(const RegionStore::Current& regions) {
        judged_ = regions.generation;
        is_written_ &= page_paths(job_).empty();
        verdict_ = "null";
        std::string fault;
        try {
            if (!regions.regions.empty()) {
                const Judgement judgement = judge_site(roster_, regions.regions, required_, job_.progress);
                verdict_ = verdict_json(judgement);
                if (options_.on_verdict) options_.on_verdict(judgement.coverage);
            }
        } catch (const Error& error) {
            if (error.code() == ErrorCode::cancelled) throw;
            fault = error.what();
        }
        regions_.post_verdict(regions.generation, verdict_, fault);
        regions_fault_ = regions.error.empty() ? fault : regions.error;
        if (!regions_fault_.empty() && !options_.once) warn(regions_fault_);
    }

    void write(const RegionStore::Current& regions) {
        // What an earlier run wrote is worth more than an empty file.
        const auto exists = [](const Path& path) { return FileStamp::of(path).exists(); };
        if (written_.empty() && std::ranges::none_of(roster_.scans, &Scan::points) &&
            std::ranges::any_of(job_.outputs, exists)) {
            if (options_.once) warn("no scan has points, so nothing is written");
            is_written_ = true;
            return;
        }
        // A scan that lands meanwhile goes first.
        auto next_look = Clock::now() + 100ms;
        const Progress progress = [&](std::string_view stage, double fraction) {
            if (job_.progress && !job_.progress(stage, fraction)) return false;
            if (Clock::now() < next_look) return true;
            next_look = Clock::now() + 100ms;
            return !intake_.look();
        };
        try {
            exporter_.write(regions.json, verdict_, progress);
            written_ = job_.outputs;
        } catch (const Error& error) {
            if (error.code() == ErrorCode::cancelled) return intake_.wait(25ms);
            if (options_.once) throw;
            warn(error.what());
        }
        is_written_ = true;
    }

    /// Loads the kernels, which can take seconds, before the first scan needs them.
    void warm_up() {
        std::minstd_rand random;
        std::vector<float> xyz(3 * 5000);
        for (float& coordinate : xyz) coordinate = static_cast<float>(random() % 100);
        Site site(options_.k, xyz.size());
        site.add(0, PointView(xyz), {});
        site.update(context_);
    }

    void warn(const std::string& message) const {
        if (job_.warn) job_.warn(message);
    }

    [[nodiscard]] Report summary() const {
        Report result{.valid_points = roster_.site.size(),
                      .field = "density",
                      .description = presenter_.density().label,
                      .value_unit = presenter_.density().unit,
                      .metres = roster_.units().metres,
                      .outputs = is_written_ ? written_ : std::vector<Path>{},
                      .devices = {context_.device().name()},
                      .tiles = {0},
                      .timings = context_.timings()};
        for (const Scan& scan : roster_.scans) {
            result.points += scan.points;
            if (scan.told.status == ScanStatus::error)
                result.failures.push_back(fmt::format("{}: {}", scan.told.name, scan.told.message));
        }
        if (!regions_fault_.empty()) result.failures.push_back(regions_fault_);
        return result;
    }

    const Job& job_;
    const WatchOptions& options_;
    const CoverageOptions required_ = requirements_of(options_);
    Gate gate_{options_.host, options_.token};
    Ledger ledger_{options_.folder};
    std::mutex progress_mutex_;
    Context context_{
        job_.devices.empty() ? find_device() : find_device(job_.devices[0]),
        {.memory_budget = job_.memory_limit, .progress = [this](std::string_view stage, double fraction) {
             const std::scoped_lock lock(progress_mutex_);
             return !job_.progress || job_.progress(stage, fraction);
         }}};
    Board board_;
    RegionStore regions_{options_.folder, ledger_.home(), board_};
    Roster roster_{job_, options_, context_, ledger_};
    Presenter presenter_{job_, options_, roster_};
    Exporter exporter_{job_, roster_, presenter_};
    Intake intake_{job_, options_, roster_, ledger_, board_};
    std::optional<Server> server_;

    std::uint64_t judged_ = 0;  ///< A generation of the regions.
    std::string verdict_ = "null";
    std::string regions_fault_;
    bool is_written_ = false;
    std::vector<Path> written_;
};

}  // namespace
}  // namespace live

Report watch(const Job& job, const WatchOptions& options) {
    live::check(job, options);
    return live::Watcher(job, options).run();
}

}  // namespace pointcl::survey
