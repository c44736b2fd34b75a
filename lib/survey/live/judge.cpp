#include "survey/live/judge.hpp"

#include "core/fail.hpp"
#include "io/crs/plan.hpp"
#include "survey/coverage/options.hpp"

namespace pointcl::survey::live {

CoverageOptions requirements_of(const WatchOptions& options) {
    return completed({.spacing = options.spacing,
                      .min_share = options.min_share,
                      .regions = options.folder / "regions.geojson",
                      .k = options.k});
}

Judgement judge_site(const Roster& roster, const std::vector<Region>& regions,
                     const CoverageOptions& required, const Progress& progress) {
    if (const Crs crs = roster.crs(); io::detail::plan_crs(crs).is_geocentric)
        fail(ErrorCode::invalid_data, "{} is geocentric, so regions cannot be judged; project the scans",
             crs.name);
    constexpr std::size_t batch_points = 1 << 14;
    const io::Units units = roster.units();
    RegionJudge judge(regions, units, required, roster.spare_bytes());
    std::vector<Vector3> points;
    std::vector<float> spacings;
    const auto hand_over = [&] {
        report(progress, "judge", 0);
        judge.add(PointView(points), spacings);
        points.clear();
        spacings.clear();
    };
    visit_leaves(roster.site.tree(), all_space, [&](const Node& leaf) {
        for (const SitePoint& point : leaf.points) {
            points.push_back(coordinates_of(point.xyz, units.scale));
            spacings.push_back(roster.site.spacing(point));
        }
        if (points.size() >= batch_points) hand_over();
    });
    hand_over();
    return judge.finish();
}

}  // namespace pointcl::survey::live
