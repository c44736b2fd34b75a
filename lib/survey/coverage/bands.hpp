#pragma once

#include <map>

#include "core/boxes.hpp"
#include "survey/coverage/cell_set.hpp"
#include "survey/coverage/tally_archive.hpp"

namespace pointcl::survey {

/// From `start` to `end` along one axis, the survey reaches from `low` to `high` along the other.
struct Stripe {
    double start = 0;
    double end = 0;
    double low = infinity;
    double high = -infinity;
    std::uint64_t points = 0;
    /// A part that never overshoots a slanting edge, or the end of a block.
    double sure_low = infinity;
    double sure_high = -infinity;

    [[nodiscard]] double length() const { return high - low; }
    void add(const Stripe& other) {
        low = std::min(low, other.low), high = std::max(high, other.high), points += other.points;
    }
};

/// How far a survey's points reach within each band across one axis.
class Bands {
public:
    /// Bands get wider where there would be more than `most` of them.
    Bands(double width, std::size_t most) : per_width_(1 / width), most_pages_(most / page_size) {}

    void add(std::span<const Vector2> positions, std::size_t axis);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    /// The ground that was surveyed, in order. Gaps and inlets that are deeper than wide are part of it, and
    /// far strays are not.
    [[nodiscard]] std::vector<Stripe> stripes() const;

private:
    static constexpr int page_shift = 5;
    static constexpr std::int64_t page_size = 1 << page_shift;
    struct Band {
        double low = infinity;
        double high = -infinity;
        std::uint64_t points = 0;

        void add(const Band& other) {
            low = std::min(low, other.low), high = std::max(high, other.high), points += other.points;
        }
        void serialize(auto& archive) { archive(low, high, points); }
    };
    using Page = std::array<Band, page_size>;

    void widen();
    [[nodiscard]] std::vector<Stripe> occupied(int shift) const;

    double per_width_;
    std::size_t most_pages_;
    std::map<std::int64_t, Page> pages_;
};

}  // namespace pointcl::survey
