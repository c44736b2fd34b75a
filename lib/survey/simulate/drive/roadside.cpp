#include "survey/simulate/drive/roadside.hpp"

#include <numbers>

#include "survey/simulate/drive/figures.hpp"
#include "survey/simulate/parts.hpp"

namespace pointcl::survey {
namespace {

using std::numbers::pi;

constexpr double plot_length = 16;

Material leaves(Random& random) {
    return {.label = Label::medium_vegetation, .reflectance = 0.4, .foliage = random.uniform(3, 14)};
}

/// One side of the street. Distances across are measured away from the middle.
class Side {
public:
    Side(World& world, const Road& road, int sign) : world_(world), road_(road), sign_(sign) {}

    void add_bay(std::int64_t bay) {
        const double middle = bay_length * static_cast<double>(bay);
        for (const double half : {-0.25, 0.25}) {
            Parts(world_, at(middle + half * bay_length, (strip::kerb + strip::plots) / 2))
                .add_footed(Shape::box, 0.31 * bay_length, (strip::plots - strip::kerb) / 2, pavement_height,
                            {Label::pavement, 0.3});
        }
        if (road_.is_crossing(bay)) return;
        const Slot space = slot(Row::parking, bay);
        if (Random random = road_.random_of(space); random.chance(0.3)) {
            const Place place =
                at(middle + random.uniform(-0.3, 0.3), strip::parking + random.uniform(-0.1, 0.05),
                   (sign_ > 0 ? pi : 0) + random.uniform(-0.03, 0.03));
            add_any_car(world_, place, space.instance(), random);
        }
        for (const int half : {0, 1})
            add_furniture(slot(Row::furniture, 2 * bay + half), middle + (half - 0.5) * bay_length / 2);
    }

    void add_plot(std::int64_t plot) {
        Random random = road_.random_of(slot(Row::plots, plot));
        const double middle = plot_length * static_cast<double>(plot);
        const double kind = random.uniform();
        double setback = random.uniform(0.8, 2);
        if (kind < 0.55) {
            setback = random.uniform(7, 22);
            add_boundary(middle, random);
            add_garden(middle, setback, random);
        } else if (kind < 0.75) {
            setback = random.uniform(9, 16);
            add_forecourt(plot);
        }
        const BuildingSize size{random.uniform(9, plot_length), 10, random.uniform(3, 12),
                                random.chance(0.5) ? 3.0 : 0.0};
        if (random.chance(0.85))
            add_building(world_, at(middle, strip::plots + setback + size.width / 2), size);
        for (int tree = 0; tree < 3; ++tree) {
            const Place place = at(middle + random.uniform(-8, 8), random.uniform(32, 60));
            add_tree(world_, place, random.uniform(5, 14), random);
        }
    }

private:
    [[nodiscard]] Place at(double along, double across, double turn = 0) const {
        return road_.place(along, sign_ * across, turn);
    }

    [[nodiscard]] Slot slot(Row row, std::int64_t number) const {
        return {row, 2 * number + (sign_ > 0 ? 1 : 0)};
    }

    void add_furniture(const Slot& spot, double along) {
        Random random = road_.random_of(spot);
        Place place = at(along + random.uniform(-0.6, 0.6), strip::furniture);
        Parts parts(world_, place, pavement_height);
        const Material steel{Label::pole, 0.6};
        const double kind = random.uniform();
        if (kind < 0.05) {
            place.yaw -= sign_ * pi / 2;
            add_pole(world_, place);
        } else if (kind < 0.1) {
            add_tree(world_, place, random.uniform(6.5, 11), random);
        } else if (kind < 0.15) {  // a sign
            const double top = random.uniform(1.6, 3);
            const double half = random.uniform(0.15, 0.35);
            parts.add_footed(Shape::cylinder, 0.04, 0.04, top, steel);
            parts.add(Shape::box, {0, 0, top - half}, {0.03, half, half}, steel, random.uniform(0, pi));
        } else if (kind < 0.19) {  // a bollard or a meter
            const double radius = random.uniform(0.05, 0.14);
            parts.add_footed(Shape::cylinder, radius, radius, random.uniform(0.7, 1.5), steel);
        } else if (kind < 0.24) {
            add_bin(place, random);
        } else if (kind < 0.28) {
            add_shrub(place, random.uniform(0.25, 0.5), random);
        } else if (kind < 0.33) {
            place.yaw = random.uniform(0, 2 * pi);
            add_any_person(world_, place, {pavement_height, random.uniform(-0.08, 0.08)}, spot.instance(),
                           random);
        }
    }

    /// Round or square, or a cabinet.
    void add_bin(const Place& place, Random& random) {
        const double half_width = random.uniform(0.2, 0.4);
        const bool is_round = random.chance(0.4);
        const double half_length = is_round ? half_width : random.uniform(0.25, 0.75);
        Parts(world_, place)
            .add_footed(is_round ? Shape::cylinder : Shape::box, half_length, half_width,
                        random.uniform(0.8, 1.6), {Label::furniture, 0.3});
    }

    /// Lumpy, and as tall as a car or a person.
    void add_shrub(const Place& place, double radius, Random& random) {
        Parts parts(world_, place);
        const Material material = leaves(random);
        const double height = random.uniform(0.6, 2.4);
        parts.add(Shape::ellipsoid, {0, 0, 0.4 * height},
                  {radius * random.uniform(1, 1.7), radius, 0.6 * height}, material);
        for (int lump = 0; lump < 3; ++lump) {
            const Vector3 centre{radius * random.uniform(-1, 1), radius * random.uniform(-0.5, 0.5),
                                 height * random.uniform(0.2, 0.8)};
            parts.add(Shape::ellipsoid, centre, {radius / 2, radius / 2, 0.25 * height}, material);
        }
    }

    /// A low wall, a hedge or a fence, with gaps.
    void add_boundary(double middle, Random& random) {
        constexpr double half = plot_length / 8;
        const double kind = random.uniform();
        const double height = random.uniform(0.5, 1.8);
        const double thickness = random.uniform(0.3, 0.7);
        const Material hedge = leaves(random);
        const Material wood{Label::furniture, 0.35};
        for (const double piece : {-3.0, -1.0, 1.0, 3.0}) {
            if (random.chance(0.25)) continue;
            Parts parts(world_, at(middle + piece * half, strip::plots + 0.1 + thickness));
            if (kind < 0.25) {
                parts.add_footed(Shape::box, half, thickness / 3, 0.8 * height, wood);
            } else if (kind < 0.55) {
                parts.add_footed(Shape::box, half, thickness, height + random.uniform(0, 0.4), hedge);
            } else if (kind < 0.85) {
                for (const double post : {-half, 0.0, half})
                    parts.add(Shape::box, {post, 0, height / 2}, {0.06, 0.06, height / 2 + 0.1}, wood);
                // Slats or mesh, which stop some pulses and pass the rest.
                parts.add(Shape::box, {0, 0, height / 2}, {half, 0.02, height / 2},
                          {.label = Label::furniture, .foliage = 2 * hedge.foliage});
            }
        }
    }

    void add_garden(double middle, double depth, Random& random) {
        for (int thing = 0; thing < 8; ++thing) {
            const Place place = at(middle + random.uniform(-5, 5), strip::plots + random.uniform(2.6, depth),
                                   random.uniform(0, pi));
            const double kind = random.uniform();
            if (kind < 0.4) {
                add_shrub(place, random.uniform(0.3, 1.4), random);
            } else if (kind < 0.55) {
                add_tree(world_, place, random.uniform(2.5, 9), random);
            } else if (kind < 0.62) {
                add_bin(place, random);
            } else if (kind < 0.67) {  // a shed or a skip
                add_building(world_, place,
                             {random.uniform(2, 4), random.uniform(1.5, 2.4), random.uniform(1.1, 2.5)});
            } else if (kind < 0.8) {  // a bank of earth or long grass
                const Vector3 size{random.uniform(1.5, 2.4), random.uniform(1, 2.4),
                                   random.uniform(0.2, 0.9)};
                Parts(world_, place)
                    .add(Shape::ellipsoid, {}, size, random.chance(0.5) ? leaves(random) : Material{});
            }
        }
    }

    /// Cars that are parked nose in, and people among them.
    void add_forecourt(std::int64_t plot) {
        constexpr int spaces = 5;
        for (int number = 0; number < spaces; ++number) {
            const Slot space = slot(Row::forecourts, spaces * plot + number);
            Random random = road_.random_of(space);
            const Place place =
                at(plot_length * static_cast<double>(plot) + 3 * (number - 2),
                   strip::plots + random.uniform(3, 5), sign_ * pi / 2 + random.uniform(-0.06, 0.06));
            const double kind = random.uniform();
            if (kind < 0.35) {
                add_any_car(world_, place, space.instance(), random);
            } else if (kind < 0.45) {
                add_any_person(world_, {place.x, place.y, random.uniform(0, 2 * pi)}, {}, space.instance(),
                               random);
            } else if (kind < 0.55) {
                add_bin(place, random);
            }
        }
    }

    World& world_;
    const Road& road_;
    int sign_;  ///< 1 on the left.
};

}  // namespace

void add_roadside(World& world, const Road& road, const Reach& reach) {
    for (const int sign : {-1, 1}) {
        Side side(world, road, sign);
        reach.each_slot(bay_length, 0, [&](std::int64_t bay) { side.add_bay(bay); });
        reach.each_slot(plot_length, 0, [&](std::int64_t plot) { side.add_plot(plot); });
    }
}

}  // namespace pointcl::survey
