// A scan lands in a watched site: from its file's appearing until a client holds the new scene.

#include <httplib.h>

#include <fstream>
#include <future>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <pointcl/watch.hpp>

#include "bench.hpp"
#include "process.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Watches a folder on a thread, and asks for what a page would.
class WatchedSite {
public:
    WatchedSite(const Bench& bench, const std::string& folder, std::string output)
        : output_(std::move(output)) {
        job_.outputs = {output_};
        job_.devices = {bench.context.device().name()};
        job_.progress = [this](std::string_view, double) { return !stopped_; };
        watching_ = std::async(std::launch::async, [this, folder] {
            pointcl::survey::watch(job_,
                                   {.folder = folder, .port = 0, .on_listening = [&](const std::string& url) {
                                        url_.set_value(url.substr(0, url.size() - 1));
                                    }});
        });
        std::future<std::string> url = url_.get_future();
        while (url.wait_for(10ms) != std::future_status::ready) require_running();
        client_.emplace(url.get());
        client_->set_read_timeout(60s);
    }

    ~WatchedSite() { stopped_ = true; }

    /// Returns once it holds the scene of that many merged scans.
    void await_scene(std::ptrdiff_t scans) {
        for (std::string query;;) {
            const auto state = nlohmann::json::parse(get("/state" + query));
            std::ptrdiff_t merged = 0;
            for (const auto& scan : state["scans"]) {
                if (scan["status"] == "error") throw std::runtime_error(scan.dump());
                merged += scan["status"] == "merged";
            }
            if (merged == scans) break;
            query = "?after=" + state["revision"].dump();
        }
        get("/scene");
    }

    /// The output follows the scene. Once it is written, the watcher rests.
    void await_output(std::size_t points) {
        constexpr std::size_t npy_header_bytes = 128;
        for (std::error_code missing;
             fs::file_size(output_, missing) != npy_header_bytes + points * sizeof(float);) {
            require_running();
            std::this_thread::sleep_for(10ms);
        }
    }

    std::vector<float> densities(std::size_t points) const {
        std::vector<float> values(points);
        const auto bytes = static_cast<std::streamsize>(points * sizeof(float));
        std::ifstream(output_, std::ios::binary)
            .seekg(-bytes, std::ios::end)
            .read(reinterpret_cast<char*>(values.data()), bytes);
        return values;
    }

private:
    std::string get(const std::string& route) {
        httplib::Result result = client_->Get(route);
        require_running();
        if (!result || result->status != 200) throw std::runtime_error("no answer to " + route);
        return std::move(result->body);
    }

    void require_running() {
        if (watching_.wait_for(0s) == std::future_status::ready) watching_.get();
    }

    std::string output_;
    pointcl::survey::Job job_;
    std::atomic<bool> stopped_ = false;
    std::promise<std::string> url_;
    std::optional<httplib::Client> client_;
    std::future<void> watching_;
};

/// A simulated terrestrial scan, and where its scanner stands.
struct Station {
    std::size_t points;
    double x, y;
};

/// Writes the scan and its pose, and adds its points to `xyz` as they are placed.
void make_scan(const fs::path& path, const Station& station, std::size_t seed, Coordinates& xyz) {
    run_process({pointcl_program(), "simulate", "--quiet", "--points", std::to_string(station.points),
                 "--seed", std::to_string(seed), "-o", path});
    std::ofstream(path.string() + ".pose") << station.x << ' ' << station.y << " 0\n";
    const Coordinates own = valid_points_of(path);
    for (std::size_t i = 0; i < own.size(); i += 3)
        xyz.insert(xyz.end(), {own[i] + station.x, own[i + 1] + station.y, own[i + 2]});
}

void require_as_from_scratch(const Bench& bench, const Coordinates& xyz, const std::vector<float>& values) {
    std::vector<float> expected(values.size());
    bench.density(xyz, expected);
    bench.require_right_density(xyz, expected);
    for (std::size_t i = 0; i < values.size(); ++i) {
        // Mean distances. The two have different origins, and a float32 offset of 100 m is rounded by 4 µm.
        const double ours = 0.1 / values[i], theirs = 0.1 / expected[i];
        if (!(std::abs(ours - theirs) < 5e-5 + 1e-5 * theirs))
            require_no_fault(fmt::format("a density is {}, and {} from scratch", values[i], expected[i]));
    }
}

struct Arrival {
    std::string name;
    Station station;
    std::string extension;
};

void add_to_site(const Bench& bench, const std::vector<Station>& site, const std::vector<Arrival>& arrivals) {
    const Scratch scratch;
    const fs::path folder = scratch / "site";
    fs::create_directory(folder);
    Coordinates xyz;
    for (std::size_t i = 0; i < site.size(); ++i)
        make_scan(folder / fmt::format("{}.las", i), site[i], i + 1, xyz);
    const std::size_t before = xyz.size() / 3;
    WatchedSite watched(bench, folder, scratch / "site.npy");
    watched.await_output(before);

    for (const Arrival& arrival : arrivals) {
        const std::string scan = scratch / ("new" + arrival.extension),
                          landed = folder / ("new" + arrival.extension);
        xyz.resize(3 * before);
        make_scan(scan, arrival.station, 99, xyz);
        fs::rename(scan + ".pose", landed + ".pose");
        const auto density_to = [&](const std::string& extension) {
            return [&, extension] {
                run_process({pointcl_program(), "density", scan, "-o", scratch / ("alone" + extension),
                             "--quiet", "--device", bench.context.device().name()});
            };
        };
        const std::vector<double> alone = bench.race({density_to(arrival.extension), density_to(".npy")});
        double shown = INFINITY;
        for (int turn = 0; turn < bench.repeats; ++turn) {
            shown = std::min(shown, seconds_of([&] {
                                 fs::rename(scan, landed);
                                 watched.await_scene(std::ssize(site) + 1);
                             }));
            watched.await_output(xyz.size() / 3);
            if (turn + 1 == bench.repeats)
                require_as_from_scratch(bench, xyz, watched.densities(xyz.size() / 3));
            fs::rename(landed, scan);
            watched.await_output(before);
        }
        bench.report({"1M into 10M, " + arrival.name, shown, "density to " + arrival.extension, alone[0]});
        bench.report({"the same, beside the bare result", shown, "density to .npy", alone[1]});
    }
}

}  // namespace

void live_suite(const Bench& bench) {
    constexpr std::size_t million = 1'000'000;
    std::vector<Station> stations;
    for (const double y : {0, 20}) {
        for (const double x : {0, 20, 40, 60, 80}) stations.push_back({million, x, y});
    }
    add_to_site(bench, stations,
                {{"next of 10 stations, LAS", {million, 100, 0}, ".las"},
                 {"amid 10 stations, LAS", {million, 30, 10}, ".las"},
                 {"amid 10 stations, LAZ", {million, 30, 10}, ".laz"}});
    add_to_site(bench, {{10 * million, 0, 0}},
                {{"20 m from 1 station, LAS", {million, 20, 0}, ".las"},
                 {"on that station, LAS", {million, 0, 0}, ".las"}});
}

}  // namespace bench
