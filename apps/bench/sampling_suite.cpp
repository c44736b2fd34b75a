// Farthest-point sampling against fpsample, and what the Morton sampler and the window search gain and lose.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include <pointcl/morton_order.hpp>

#include "network_inputs.hpp"
#include "process.hpp"
#include "reference/judge.hpp"

namespace bench {
namespace {

using namespace pointcl;
using Rows = std::vector<std::int32_t>;
using Gaps = std::vector<double>;

/// Each point's distance to the nearest sample. With `as_farthest`, each sample must be the farthest point
/// from those before it, to within rounding.
Gaps gaps_to(const reference::Cloud& points, const Rows& samples, bool as_farthest) {
    Gaps gaps(points.size(), INFINITY);
    double widest = 0;
    for (const std::int32_t row : samples) {
        if (gaps.at(row) < (1 - 1e-5) * widest && as_farthest)
            require_no_fault(
                fmt::format("sample {} has a gap of {}, and another point {}", row, gaps[row], widest));
        widest = 0;
        for (std::size_t i = 0; i < gaps.size(); ++i) {
            gaps[i] = std::min(gaps[i], reference::distance(points[i], points[row]));
            widest = std::max(widest, gaps[i]);
        }
    }
    return gaps;
}

reference::Cloud widened(std::span<const float> xyz) {
    return reference::to_cloud(Coordinates(xyz.begin(), xyz.end()));
}

/// One cloud of at most that many of the points, drawn at random, about an origin amid them.
Clouds drawn_from(const Bench& bench, const Coordinates& xyz, std::size_t count) {
    reference::Cloud drawn;
    std::ranges::sample(reference::to_cloud(xyz), std::back_inserter(drawn),
                        static_cast<std::ptrdiff_t>(count), std::mt19937(1));
    Coordinates flat;
    for (const reference::Point& point : drawn) flat.insert(flat.end(), point.begin(), point.end());
    return {{1, drawn.size(), 3}, Points(bench.context, PointView(flat)).xyz().download<float>()};
}

/// From host points to host rows. Both sides get the same float32 values.
void race_farthest_points(const Bench& bench, const std::string& name, const Coordinates& scan,
                          bool with_peer) {
    constexpr std::size_t count = 4096, size = 50'000;
    if (scan.size() < 3 * size) {
        fmt::print(stderr, "{} is skipped: sampling takes {} points.\n", name, size);
        return;
    }
    const Clouds input = drawn_from(bench, scan, size);
    const reference::Cloud points = widened(input.values);
    const auto sample = [&](SearchMethod method) {
        const Points uploaded(Array::upload(bench.context, input.values, {size, 3}));
        return farthest_point_sample(uploaded, count, {.method = method}).download<std::int32_t>();
    };
    const Rows ours = sample(SearchMethod::automatic);
    gaps_to(points, ours, true);
    if (sample(SearchMethod::brute) != ours) require_no_fault(name + ": brute force picks other samples");
    std::vector<Trial> trials{in_bursts([&] { sample(SearchMethod::automatic); }),
                              in_bursts([&] { sample(SearchMethod::brute); })};

    const Scratch scratch;
    std::optional<Peer> peer;
    if (with_peer) {
        write_values<float>(scratch / "input", input.values);
        peer.emplace(std::vector<std::string>{bench.python, beside_this_program("fpsample_peer.py"),
                                              scratch / "", std::to_string(count)});
        peer->time("save");
        const Rows theirs = read_values<std::int32_t>(scratch / "output");
        if (theirs.size() != count) require_no_fault(name + ": fpsample picks too few");
        gaps_to(points, theirs, true);
        trials.emplace_back([&] { return peer->time("run"); });
    }
    const std::vector<double> times = bench.race_trials(trials);
    bench.report({fmt::format("{}: {} of {}", name, count, size), times[0], "fpsample", peer ? times[2] : 0});
    bench.report({"  against every point for every sample", times[0], "brute force", times[1]});
}

/// The approximations on clouds that lie on the device. Each time includes its sorting.
class Study {
public:
    Study(const Bench& bench, const std::string& name, const Clouds& input)
        : bench_(bench),
          name_(fmt::format("{}, {} x {}", name, input.shape[0], input.shape[1])),
          size_(input.shape[1]),
          batch_(positions_of(bench, input)),
          points_(widened(batch_.points().xyz().download<float>())) {}

    void samplers() const {
        constexpr std::size_t count = 1024;
        const auto morton = [&] { return morton_sample(MortonOrder(batch_), count); };
        const auto farthest = [&] { return farthest_point_sample(batch_, count); };
        const auto [widest, mean] = coverage(morton().download<std::int32_t>(), false);
        const auto [least_widest, least_mean] = coverage(farthest().download<std::int32_t>(), true);
        const auto [random_widest, random_mean] = coverage(random_rows(count), false);
        const std::vector<double> times = bench_.race_trials({in_bursts(morton), in_bursts(farthest)});
        bench_.report({fmt::format("{}: {} by Morton", name_, count), times[0], "farthest points", times[1]});
        bench_.report(
            {"  widest gap to a sample", 1000 * widest, "farthest points", 1000 * least_widest, "mm"});
        bench_.report(
            {"  widest gap to a sample", 1000 * widest, "random points", 1000 * random_widest, "mm"});
        bench_.report({"  mean gap to a sample", 1000 * mean, "farthest points", 1000 * least_mean, "mm"});
        bench_.report({"  mean gap to a sample", 1000 * mean, "random points", 1000 * random_mean, "mm"});
    }

    void windows() const {
        // In a batch a point finds itself too.
        const auto search = [&](SearchMethod method) {
            return knn(batch_, batch_, {.k = k + 1, .method = method});
        };
        const Gaps reach = checked_reach(search(SearchMethod::automatic));
        if (checked_reach(search(SearchMethod::brute)) != reach)
            require_no_fault(name_ + ": brute force finds other neighbours");
        std::vector<Trial> trials{in_bursts([&] { search(SearchMethod::brute); }),
                                  in_bursts([&] { search(SearchMethod::automatic); })};
        // One large cloud may be searched faster through an Index.
        if (batch_.clouds() == 1) trials.push_back(in_bursts([&] { knn(Index(batch_.points()), {.k = k}); }));
        const std::ptrdiff_t exact_trials = std::ssize(trials);

        std::vector<std::pair<std::string, double>> cases;
        for (const bool shifted : {false, true}) {
            for (std::size_t width = k; width <= 32 * std::size_t{k}; width *= 2) {
                const auto approximate = [=, this] {
                    return window_knn(MortonOrder(batch_, {shifted}), width, {.k = k});
                };
                cases.emplace_back(fmt::format("  window {}{}", width, shifted ? ", shifted" : ""),
                                   percent_false(approximate(), reach));
                trials.push_back(in_bursts(approximate));
            }
        }
        const std::vector<double> times = bench_.race_trials(trials);
        const double exact = *std::min_element(times.begin() + 1, times.begin() + exact_trials);
        bench_.report({fmt::format("{}: exact, k = {}", name_, k), exact, "brute force", times[0]});
        for (std::size_t i = 0; i < cases.size(); ++i) {
            bench_.report({cases[i].first, times[exact_trials + i], "exact", exact});
            bench_.report({.name = "    false neighbours", .ours = cases[i].second, .unit = "%"});
        }
    }

private:
    static constexpr int k = 20;

    static Batch positions_of(const Bench& bench, const Clouds& input) {
        std::vector<float> xyz;
        for (std::size_t i = 0; i < input.values.size(); ++i) {
            if (i % input.shape[2] < 3) xyz.push_back(input.values[i]);
        }
        Offsets offsets;
        for (std::size_t cloud = 0; cloud <= input.shape[0]; ++cloud)
            offsets.push_back(static_cast<std::int64_t>(cloud * input.shape[1]));
        return {Points(Array::upload(bench.context, xyz, {xyz.size() / 3, 3})), offsets};
    }

    [[nodiscard]] reference::Cloud cloud(std::size_t number) const {
        return {points_.begin() + batch_.offsets()[number], points_.begin() + batch_.offsets()[number + 1]};
    }

    [[nodiscard]] Rows random_rows(std::size_t count) const {
        Rows all(points_.size()), drawn;
        std::iota(all.begin(), all.end(), 0);
        std::mt19937 random(1);
        for (std::size_t first = 0; first < all.size(); first += size_)
            std::ranges::sample(std::span(all).subspan(first, size_), std::back_inserter(drawn),
                                static_cast<std::ptrdiff_t>(count), random);
        return drawn;
    }

    /// A cloud's widest gap and its mean gap, each averaged over the clouds.
    [[nodiscard]] std::pair<double, double> coverage(const Rows& samples, bool as_farthest) const {
        const std::size_t count = samples.size() / batch_.clouds();
        double widest = 0, sum = 0;
        for (std::size_t number = 0; number < batch_.clouds(); ++number) {
            Rows own(count);
            for (std::size_t i = 0; i < count; ++i)
                own[i] = samples[number * count + i] - static_cast<std::int32_t>(number * size_);
            const Gaps gaps = gaps_to(cloud(number), own, as_farthest);
            widest += std::ranges::max(gaps);
            sum += std::reduce(gaps.begin(), gaps.end());
        }
        return {widest / static_cast<double>(batch_.clouds()), sum / static_cast<double>(points_.size())};
    }

    /// Each point's distance to its k-th neighbour. A sample of them is compared with the reference.
    [[nodiscard]] Gaps checked_reach(const Neighbors& exact) const {
        const std::vector<float> distances = exact.distances().download<float>();
        Gaps reach(points_.size());
        for (std::size_t row = 0; row < reach.size(); ++row) {
            reach[row] = distances[row * (k + 1) + k];
            if (row % 199 != 0) continue;
            const double expected =
                reference::nearest_distances(cloud(row / size_), points_[row], k + 1).back();
            if (!(std::abs(reach[row] - expected) <= 1e-5 * expected))
                require_no_fault(
                    fmt::format("{}: point {} reaches {}, not {}", name_, row, reach[row], expected));
        }
        return reach;
    }

    /// A neighbour that ties with the k-th is a true one.
    [[nodiscard]] double percent_false(const Neighbors& found, const Gaps& reach) const {
        const Rows rows = found.indices().download<std::int32_t>();
        const std::vector<float> distances = found.distances().download<float>();
        double wrong = 0;
        for (std::size_t i = 0; i < rows.size(); ++i) {
            const std::size_t point = i / k, other = rows[i];
            const bool is_new = other != point && std::find(&rows[point * k], &rows[i], rows[i]) == &rows[i];
            if (!is_new || other / size_ != point / size_ ||
                !(std::abs(reference::distance(points_[point], points_[other]) - distances[i]) <=
                  1e-5 * distances[i]))
                require_no_fault(fmt::format("{}: point {} has the neighbour {} at {}", name_, point, rows[i],
                                             distances[i]));
            wrong += distances[i] > (1 + 1e-6) * reach[point];
        }
        return 100 * wrong / static_cast<double>(rows.size());
    }

    const Bench& bench_;
    std::string name_;
    std::size_t size_;
    Batch batch_;
    reference::Cloud points_;
};

}  // namespace

void sampling_suite(const Bench& bench) {
    const bool with_peer = bench.with_peers && bench.has_module("fpsample", "fpsample");
    for (const auto& file : bench.files)
        race_farthest_points(bench, file.filename(), valid_points_of(file), with_peer);
    if (bench.files.empty())
        race_farthest_points(bench, "Simulated scan", simulated_scan(200'000), with_peer);

    note_generated_clouds(bench, "sampling");
    std::vector<Study> studies;
    if (!bench.data.empty())
        studies.emplace_back(bench, "bun000.ply",
                             drawn_from(bench, valid_points_of(bench.data / "scans/bun000.ply"), 50'000));
    studies.emplace_back(bench, bench.data.empty() ? "Blocks" : "S3DIS",
                         blocks(bench, bench.batch ? bench.batch : 16, 4096));
    for (const Study& study : studies) {
        study.samplers();
        study.windows();
    }
}

}  // namespace bench
