#pragma once

#include <unordered_map>

#include "core/boxes.hpp"
#include "survey/coverage/places.hpp"
#include "survey/coverage/plan_cells.hpp"

namespace pointcl::survey {

/// The surface that points stand for.
struct Surface {
    double met = 0;
    double thin = 0;
    double thin_on_floor = 0;  ///< Less, since the empty cells around those points are counted too.

    void add(const Surface& more) { met += more.met, thin += more.thin, thin_on_floor += more.thin_on_floor; }
    void serialize(auto& archive) { archive(met, thin, thin_on_floor); }
};

/// A region's surface cut into voxels, from which its thin places are put together.
class Patches {
public:
    static constexpr std::size_t bytes_each = 320;  ///< At the peak, while places are found.

    /// There are `cells_across` cells of the region's plan, each `cell` wide, to a voxel's side.
    Patches(const Vector2& origin, double cell, std::int64_t cells_across)
        : origin_(origin), cell_(cell), cells_across_(cells_across) {}

    void add(const Vector3& point, const Surface& surface);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    [[nodiscard]] std::size_t size() const { return patches_.size(); }
    /// Doubles the voxels' side.
    void coarsen();

    [[nodiscard]] double thin_area(bool upright) const;

    struct Query {
        const std::string& region;
        bool upright;
        std::span<const Unscanned> unscanned;  ///< Cells of the plan.
        double area_of_cell;                   ///< The surface that each of those stands for.
        double least_area;
    };
    void find_places(const Query& query, Places& places) const;

    using Key = std::array<std::int64_t, 3>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept {
            return key[0] * 0x9e3779b97f4a7c15U + key[1] * 0xd6e8feb86659fd93U + key[2];
        }
    };

private:
    struct Patch {
        Surface surface;
        Box thin_box = no_box;
        double widest = 0;  ///< The most surface that one thin point stands for.

        void add(const Patch& other);
        void serialize(auto& archive) { archive(surface, thin_box.min, thin_box.max, widest); }
    };

    /// By column, its lowest voxel.
    using Floors = std::unordered_map<Key, std::int64_t, KeyHash>;

    [[nodiscard]] Floors floors() const;
    static bool is_floor(const Key& key, const Floors& floors);
    [[nodiscard]] double side() const { return cell_ * static_cast<double>(cells_across_); }

    Vector2 origin_;
    double cell_;
    std::int64_t cells_across_;
    std::unordered_map<Key, Patch, KeyHash> patches_;
    Key last_key_{};
    Patch* last_ = nullptr;
};

}  // namespace pointcl::survey
