#include "pipelines/train/segmenter_crop.hpp"

#include "core/vectors.hpp"
#include "pipelines/train/segmenter_changes.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;

constexpr std::int64_t column_voxels = LabelledScan::column_voxels;
constexpr double column_area = column_voxels * column_voxels;
/// In columns. A very thin scan gives a smaller crop.
constexpr std::int64_t widest_radius = 32, terrain_radius = Terrain::reach / column_voxels;

/// Offsets between columns, the shortest first.
const std::vector<GridCell>& spiral() {
    static const std::vector<GridCell> steps = [] {
        constexpr std::int64_t radius = widest_radius + terrain_radius;
        std::vector<GridCell> all;  // z is the squared length
        for (std::int64_t x = -radius; x <= radius; ++x) {
            for (std::int64_t y = -radius; y <= radius; ++y) all.push_back({x, y, x * x + y * y});
        }
        std::ranges::stable_sort(all, {}, [](const GridCell& step) { return step[2]; });
        return all;
    }();
    return steps;
}

/// The share of the points that a crop keeps: down to one in 32, but seldom under one for 8 columns of
/// voxels.
double share_to_keep(const LabelledScan& scan, Random& random) {
    if (random.chance(0.4)) return 1;
    const double density = static_cast<double>(scan.records.points.size()) /
                           static_cast<double>(scan.columns.size()) / column_area;
    return log_uniform(random, std::clamp(0.125 / density, 1.0 / 32, 0.7), 1);
}

/// The class that has a code, or -1.
int class_with(const LabelledScans& set, int code) {
    for (int i = 0; i < std::ssize(set.classes); ++i) {
        if (std::ranges::count(set.classes[i].codes, code) > 0) return i;
    }
    return -1;
}

class Cropper {
public:
    Cropper(const LabelledScans& set, const LabelledScan& scan, std::size_t middle, Random random)
        : set_(set),
          scan_(scan),
          features_(set.features),
          grid_(features_),
          random_(random),
          middle_(middle),
          // Voxels of this size are no use indoors or on a single object, and a street has no need of
          // heights.
          is_country_(set.voxel_size >= 0.2 && features_.has(Features::Kind::heights)),
          distortion_(random_, is_country_),
          kept_(share_to_keep(scan, random_)),
          noise_(random_.chance(0.5) ? random_.uniform(0, 0.2) : 0),
          stray_chance_(is_country_ && random_.chance(0.2) ? log_uniform(random_, 1e-4, 2e-3) : 0),
          drops_returns_(random_.chance(0.3)) {
        const bool knows_both = ground_ >= 0 && building_ >= 0;
        // A slab would have the colours and intensities of what it covers.
        const bool is_bare = features_.attributes() == (features_.has(Features::Kind::returns) ? 2 : 0);
        if (is_country_ && knows_both && is_bare && random_.chance(0.25))
            slab_.emplace(random_, set.voxel_size);
        if (slab_ && !slab_->is_hall() && random_.chance(0.5)) distortion_.raise_hills(random_);
    }

    Crop crop() {
        const GridCell centre =
            square_of(cell_at(1 / set_.voxel_size * scan_.records.points[middle_].xyz), column_voxels);
        const bool needs_terrain = features_.has(Features::Kind::heights);
        if (slab_ && !find_floor(centre)) slab_.reset();
        add(middle_);
        double radius = 0;
        for (const GridCell& step : spiral()) {
            const double distance = std::sqrt(static_cast<double>(step[2]));
            const bool is_inside = grid_.size() < Crop::voxels && distance <= widest_radius;
            if (is_inside) radius = distance;
            if (distance > radius + (needs_terrain ? double{terrain_radius} : 0)) break;
            const std::uint32_t column = scan_.squares.find({centre[0] + step[0], centre[1] + step[1], 0});
            if (column == CellNumbers::none) continue;
            is_inside ? add_inside(scan_.columns[column]) : add_around(scan_.columns[column]);
        }
        Crop result{grid_.sites({.period = 64})};
        const std::size_t classes = set_.classes.size();
        for (const std::uint32_t voxel : result.sites.voxels) {
            const auto votes = std::span(votes_).subspan(voxel * classes, classes);
            const auto best = std::ranges::max_element(votes);
            result.labels.push_back(*best > 0 ? static_cast<std::int32_t>(best - votes.begin()) : -1);
        }
        if (slab_ && slab_->is_hall()) forget_hidden_roofs(result);
        return result;
    }

private:
    /// The height of the nearest ground.
    bool find_floor(const GridCell& centre) {
        for (const GridCell& step : spiral()) {
            if (step[2] > terrain_radius * terrain_radius) break;
            const std::uint32_t number = scan_.squares.find({centre[0] + step[0], centre[1] + step[1], 0});
            if (number == CellNumbers::none) continue;
            for (std::size_t place = scan_.columns[number].first; place < scan_.columns[number].end;
                 ++place) {
                const std::optional<Vector3> offset = offset_of(place);
                if (!offset || scan_.classes[place] != ground_) continue;
                floor_ = (*offset)[2];
                return true;
            }
        }
        return false;
    }

    /// From the middle, in voxels. Nothing for a point that is held out, or a stray.
    [[nodiscard]] std::optional<Vector3> offset_of(std::size_t place) const {
        const Vector3& point = scan_.records.points[place].xyz;
        const Vector3 offset = 1 / set_.voxel_size * (point - scan_.records.points[middle_].xyz);
        if (holds(scan_.held_out, point) || std::abs(offset[2]) > VoxelGrid::most_across / 16) return {};
        return offset;
    }

    /// A hall that covers the end of a scan may have no ground beside it, and then looks like a field.
    void forget_hidden_roofs(Crop& crop) const {
        const std::size_t widest = features_.channel_of(Features::Kind::heights) + Terrain::scales - 1;
        const float least = height_feature(2.5 / set_.voxel_size);
        for (std::size_t site = 0; site < crop.labels.size(); ++site) {
            const bool is_low = crop.sites.features[site * features_.channels() + widest] < least;
            if (crop.labels[site] == building_ && is_low) crop.labels[site] = -1;
        }
    }

    struct Seen {
        Vector3 position;
        bool is_on_slab;
    };

    std::optional<Seen> see(std::size_t place) {
        std::optional<Vector3> offset = offset_of(place);
        if (!offset) return {};
        const std::optional<double> height = slab_ ? slab_->height_at(*offset, random_) : std::nullopt;
        if (height) (*offset)[2] = floor_ + *height;
        Vector3 position = distortion_(*offset);
        position[2] += noise_ * (random_.uniform() + random_.uniform() - 1);
        return Seen{position, height.has_value()};
    }

    void add(std::size_t place) {
        std::optional<Seen> seen = see(place);
        if (!seen) return;
        const bool is_stray = place != middle_ && random_.chance(stray_chance_);
        if (is_stray) seen->position[2] -= log_uniform(random_, 3, 100);
        const std::size_t width = features_.attributes(), classes = set_.classes.size();
        const float* own = scan_.records.attributes.data() + place * width;
        attributes_.assign(own, own + width);
        if (features_.has(Features::Kind::returns) && (drops_returns_ || seen->is_on_slab))
            std::fill_n(&attributes_[features_.attribute_of(Features::Kind::returns)], 2, 0.0F);
        const std::uint32_t voxel = grid_.add(seen->position, place, attributes_);
        votes_.resize(grid_.size() * classes);
        const int label = !seen->is_on_slab ? scan_.classes[place] : slab_->is_hall() ? building_ : ground_;
        if (!is_stray && label >= 0) ++votes_[voxel * classes + label];
    }

    void add_inside(const LabelledScan::Column& column) {
        for (std::size_t place = column.first; place < column.end; ++place) {
            if (place != middle_ && random_.chance(kept_)) add(place);
        }
    }

    /// The terrain needs no more than a point for each of its squares.
    void add_around(const LabelledScan::Column& column) {
        const auto points = static_cast<double>(column.end - column.first);
        const double step = std::max(1 / kept_, points / (column_area / 4));
        const double start = random_.uniform(0, step);
        for (std::size_t i = 0; start + step * static_cast<double>(i) < points; ++i) {
            const auto place = column.first + static_cast<std::size_t>(start + step * static_cast<double>(i));
            if (const auto seen = see(place)) grid_.add_around(seen->position);
        }
    }

    const LabelledScans& set_;
    const LabelledScan& scan_;
    Features features_;
    VoxelGrid grid_;
    Random random_;
    std::size_t middle_;
    bool is_country_;
    Distortion distortion_;
    double kept_;
    double noise_;         ///< Of heights, in voxels.
    double stray_chance_;  ///< Of false echoes from under the ground.
    bool drops_returns_;   ///< As in a file without return numbers.
    int ground_ = class_with(set_, 2);
    int building_ = class_with(set_, 6);
    std::optional<Slab> slab_;
    double floor_ = 0;  ///< The slab's.
    std::vector<float> attributes_;
    std::vector<std::uint32_t> votes_;  ///< [voxels, classes]
};

}  // namespace

Crop crop_around(const LabelledScans& set, const LabelledScan& scan, std::size_t point, Random random) {
    return Cropper(set, scan, point, random).crop();
}

}  // namespace pointcl::survey
