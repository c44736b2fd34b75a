#include "survey/live/presenter.hpp"

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey::live {
namespace {

template <class T>
T* add_field(Cloud& cloud, const char* name) {
    Field& field = cloud.fields.emplace_back(Field{name, data_type_of<T>()});
    field.bytes.resize(cloud.size() * sizeof(T));
    return reinterpret_cast<T*>(field.bytes.data());
}

}  // namespace

Presenter::Presenter(const Job& job, const WatchOptions& options, const Roster& roster)
    : job_(job), options_(options), roster_(roster), sampler_(options.max_points) {}

Thinner::Thinned Presenter::shown() {
    const Sampler::Sample sample = sampler_.sample(roster_.site.tree());
    std::vector<std::size_t> firsts{0};
    firsts.reserve(sample.picks.size() + 1);
    for (const Sampler::Pick& pick : sample.picks)
        firsts.push_back(firsts.back() + std::popcount(pick.points));
    std::vector<std::uint32_t> numbers;  // by id
    for (std::uint32_t number = 0; const Scan& scan : roster_.scans) {
        numbers.resize(std::max<std::size_t>(numbers.size(), scan.id + 1));
        if (scan.is_in_site) numbers[scan.id] = ++number;
    }

    Cloud cloud{.xyz = std::vector<double>(3 * sample.size), .crs = roster_.crs()};
    cloud.fields.reserve(3);
    auto* densities = add_field<float>(cloud, "density");
    auto* spacings = add_field<float>(cloud, "spacing");
    auto* scans = add_field<std::uint32_t>(cloud, "scan");
    const Vector3 scale = roster_.units().scale;
    parallel_for(sample.picks.size(), 4096, [&](std::size_t begin, std::size_t end) {
        std::size_t row = firsts[begin];
        visit_ahead(std::span(sample.picks).subspan(begin, end - begin), &Sampler::Pick::leaf,
                    [&](const auto& pick) {
                        visit_bits(pick.points, [&](std::size_t i) {
                            const SitePoint& point = pick.leaf->points[i];
                            std::ranges::copy(coordinates_of(point.xyz, scale), &cloud.xyz[3 * row]);
                            densities[row] = point.density;
                            spacings[row] = roster_.site.spacing(point);
                            scans[row++] = numbers[point.scan];
                        });
                    });
    });
    return {.cloud = std::move(cloud), .cell = sample.cell};
}

std::string Presenter::scene(const std::string& regions, const std::string& verdict) {
    SceneNotes notes{.title = title(),
                     .units = roster_.units(),
                     .palette = job_.picture.palette,
                     .scanner = job_.picture.scanner,
                     .valid_points = roster_.site.size(),
                     .colour_by = options_.spacing > 0 ? "spacing" : "density",
                     .keep_all_fields = true,
                     .regions = regions,
                     .verdict = verdict};
    for (const Scan& scan : roster_.scans) notes.points += scan.points;
    notes.measures["density"] = density();
    notes.measures["spacing"] = {"Point spacing", notes.units.metres ? "m" : "unit", true,
                                 options_.spacing > 0 ? std::optional(options_.spacing) : std::nullopt};
    return scene_json(shown(), notes);
}

std::string Presenter::title() const {
    const Path folder = place_of(options_.folder);
    return (folder.has_filename() ? folder : folder.parent_path()).filename().string();
}

Measure Presenter::density() const {
    return {fmt::format("Density (k = {})", options_.k), roster_.units().metres ? "1/m" : "1/unit"};
}

}  // namespace pointcl::survey::live
