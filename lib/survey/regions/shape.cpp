#include "survey/regions/shape.hpp"

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "io/file_name.hpp"

namespace pointcl::survey {
namespace {

double area_of(const Ring& ring) {
    double twice = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) {
        twice += (ring[i - 1][0] - ring[0][0]) * (ring[i][1] - ring[0][1]) -
                 (ring[i - 1][1] - ring[0][1]) * (ring[i][0] - ring[0][0]);
    }
    return std::abs(twice) / 2;
}

}  // namespace

Region scaled(Region region, const Vector3& scale) {
    for (Polygon& polygon : region.polygons) {
        for (Ring& ring : polygon) {
            for (auto& [x, y] : ring) x *= scale[0], y *= scale[1];
        }
    }
    region.z_min *= scale[2], region.z_max *= scale[2];
    return region;
}

RegionShape::RegionShape(const Region& region) : box_(no_box) {
    std::vector<Edge> edges;
    double climb = 0;
    for (const Polygon& polygon : region.polygons) {
        for (const Ring& ring : polygon) {
            plan_area_ += &ring == polygon.data() ? area_of(ring) : -area_of(ring);
            for (std::size_t i = 0; i < ring.size(); ++i) {
                const Vector2 &from = ring[i], &to = ring[(i + 1) % ring.size()];
                grow(box_, Vector3{from[0], from[1], 0});
                edges.push_back(from[1] < to[1] ? Edge{from, to} : Edge{to, from});
                perimeter_ += std::hypot(to[0] - from[0], to[1] - from[1]);
                climb += std::abs(to[1] - from[1]);
            }
        }
    }
    box_.min[2] = region.z_min, box_.max[2] = region.z_max;
    // An edge then lies in about three bands.
    bands_per_unit_ =
        climb > 0 ? std::min(2 * static_cast<double>(edges.size()) / climb, 0x1p16 / side(box_, 1)) : 0;
    bands_.resize(band_of(box_.max[1]) + 1);
    for (const Edge& edge : edges) {
        for (std::size_t band = band_of(edge.low[1]); band <= band_of(edge.high[1]); ++band)
            bands_[band].push_back(edge);
    }
    // The areas of a ring that crosses itself cancel out.
    constexpr int cuts = 64;
    double sampled = 0;
    for (int i = 0; i < cuts; ++i) {
        for (const auto& [low, high] : cut_at(box_.min[1] + (i + 0.5) / cuts * side(box_, 1)))
            sampled += (high - low) * side(box_, 1) / cuts;
    }
    if (sampled > 1.5 * plan_area_) plan_area_ = sampled;
}

std::size_t RegionShape::band_of(double y) const {
    return static_cast<std::size_t>(std::min((y - box_.min[1]) * bands_per_unit_, 0x1p16));
}

template <class Use>
void RegionShape::for_each_crossing(double y, const Use& use) const {
    if (!(y >= box_.min[1] && y < box_.max[1])) return;
    for (const auto& [low, high] : bands_[band_of(y)]) {
        if (y >= low[1] && y < high[1]) use(low[0] + (y - low[1]) / (high[1] - low[1]) * (high[0] - low[0]));
    }
}

bool RegionShape::holds(const Vector3& point) const {
    if (!pointcl::holds(box_, point)) return false;
    bool inside = false;
    for_each_crossing(point[1], [&](double x) { inside ^= x <= point[0]; });
    return inside;
}

std::vector<Vector2> RegionShape::cut_at(double y) const {
    std::vector<double> crossings;
    for_each_crossing(y, [&](double x) { crossings.push_back(x); });
    std::ranges::sort(crossings);
    std::vector<Vector2> ranges;
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2)
        ranges.push_back({crossings[i], crossings[i + 1]});
    return ranges;
}

PlacedRegions::PlacedRegions(const std::filesystem::path& path) : path_(path), file_(read_regions(path)) {
    if (file_.regions.empty()) fail(ErrorCode::invalid_data, "{}: it holds no polygon", path.string());
}

void PlacedRegions::place(const Crs& crs, const PointView& points) {
    if (is_placed()) return;
    // A median, since a stray at the origin would make degrees look like the scan's own coordinates.
    std::vector<Vector3> valid;
    for (std::size_t row = 0; row < points.size() && valid.size() < 10'000; ++row) {
        const Vector3 point = points[row];
        if (std::isfinite(point[0] + point[1] + point[2])) valid.push_back(point);
    }
    if (valid.empty() && points.size() > 0) return;
    std::ranges::sort(valid);
    if (!valid.empty()) anchor_ = valid[valid.size() / 2];
    file_.regions =
        io::FileName(path_, io::Access::read).in_errors([&] { return regions_for(file_, crs, anchor_); });
    for (const Region& region : file_.regions) shapes_.emplace_back(region);
}

bool PlacedRegions::holds(const Vector3& point) const {
    return std::ranges::any_of(shapes_, [&](const RegionShape& shape) { return shape.holds(point); });
}

}  // namespace pointcl::survey
