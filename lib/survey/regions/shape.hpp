#pragma once

#include "survey/regions/regions.hpp"

namespace pointcl::survey {

/// The region with each axis multiplied by a factor.
Region scaled(Region region, const Vector3& scale);

/// A region made ready for many questions. It holds its western and southern edges, but not the others.
class RegionShape {
public:
    explicit RegionShape(const Region& region);

    /// With the region's range of heights.
    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] double plan_area() const { return plan_area_; }
    [[nodiscard]] double perimeter() const { return perimeter_; }
    [[nodiscard]] bool holds(const Vector3& point) const;
    /// The ranges of x that lie inside at this y, in order.
    [[nodiscard]] std::vector<Vector2> cut_at(double y) const;

private:
    struct Edge {
        Vector2 low;
        Vector2 high;
    };

    [[nodiscard]] std::size_t band_of(double y) const;
    template <class Use>
    void for_each_crossing(double y, const Use& use) const;

    Box box_;
    double plan_area_ = 0;
    double perimeter_ = 0;
    double bands_per_unit_ = 0;
    std::vector<std::vector<Edge>> bands_;  ///< The edges that reach into each band of y.
};

/// The regions of a file, placed in a job's coordinates once those are known.
class PlacedRegions {
public:
    /// Throws for a bad file, or one without a region.
    explicit PlacedRegions(const std::filesystem::path& path);

    /// Does nothing after the first call that had a valid point, or none at all.
    void place(const Crs& crs, const PointView& points);
    [[nodiscard]] bool is_placed() const { return !shapes_.empty(); }
    /// The point of the scan that they were placed by.
    [[nodiscard]] const Vector3& anchor() const { return anchor_; }

    [[nodiscard]] const std::string& named_crs() const { return file_.crs; }
    [[nodiscard]] std::vector<Region>& regions() { return file_.regions; }
    [[nodiscard]] const std::vector<RegionShape>& shapes() const { return shapes_; }
    [[nodiscard]] bool holds(const Vector3& point) const;

private:
    std::filesystem::path path_;
    RegionFile file_;
    Vector3 anchor_{};
    std::vector<RegionShape> shapes_;
};

}  // namespace pointcl::survey
