#include "survey/coverage/bands.hpp"

#include <utility>

namespace pointcl::survey {
namespace {

/// How far apart points follow each other along a stripe, for the median point.
double typical_gap(std::vector<Stripe> stripes) {
    const auto gap_of = [](const Stripe& stripe) {
        return stripe.points > 1 ? stripe.length() / static_cast<double>(stripe.points - 1) : infinity;
    };
    std::erase_if(stripes, [&](const Stripe& stripe) { return gap_of(stripe) == 0; });  // one repeated point
    std::ranges::sort(stripes, {}, gap_of);
    std::int64_t above = 0;
    for (const Stripe& stripe : stripes) above += static_cast<std::int64_t>(stripe.points);
    for (const Stripe& stripe : stripes) {
        above -= 2 * static_cast<std::int64_t>(stripe.points);
        if (above <= 0) return gap_of(stripe);
    }
    return 0;
}

/// Parts of the survey that lie apart. A gap no wider than it is long is bridged by an empty stripe.
std::vector<std::vector<Stripe>> blocks_of(const std::vector<Stripe>& stripes) {
    std::vector<std::vector<Stripe>> blocks;
    for (std::size_t i = 0; i < stripes.size(); ++i) {
        if (i == 0 || stripes[i - 1].end < stripes[i].start) {
            // The stripes at a gap may be slivers, so their neighbours count too.
            Stripe before = stripes[std::max<std::size_t>(i, 2) - 2], after = stripes[i];
            before.add(stripes[std::max<std::size_t>(i, 1) - 1]);
            after.add(stripes[std::min(i + 1, stripes.size() - 1)]);
            const Stripe bridge{i == 0 ? -infinity : stripes[i - 1].end, after.start,
                                std::max(before.low, after.low), std::min(before.high, after.high)};
            bridge.end - bridge.start <= bridge.length() ? blocks.back().push_back(bridge)
                                                         : void(blocks.emplace_back());
        }
        blocks.back().push_back(stripes[i]);
    }
    return blocks;
}

/// Leaves out stripes that lie apart, with next to no points or no area.
std::vector<Stripe> without_strays(const std::vector<Stripe>& stripes) {
    struct Stretch {
        std::vector<Stripe> stripes;
        double points = 0;
        double area = 0;
    };
    std::vector<Stretch> stretches;
    double area = 0, points = 0, squares = 0;
    const double width = stripes[0].end - stripes[0].start;
    for (const Stripe& stripe : stripes) {
        if (stretches.empty() || stretches.back().stripes.back().end < stripe.start) stretches.emplace_back();
        Stretch& last = stretches.back();
        const auto count = static_cast<double>(stripe.points);
        last.stripes.push_back(stripe);
        last.points += count, last.area += width * stripe.length();
        area += width * stripe.length();
        if (stripe.length() > 0) points += count, squares += count * count;
    }
    const double few = std::min(32.0, squares / std::max(points, 1.0) / 20),  // of a typical stripe's points
        small = std::min(area / 100, 4 * width * width);
    std::vector<Stripe> kept;
    for (const Stretch& stretch : stretches) {
        if (stretch.points > few && stretch.area >= small)
            kept.insert(kept.end(), stretch.stripes.begin(), stretch.stripes.end());
    }
    return kept.empty() ? stripes : kept;
}

/// On the side of `high`.
void fill_inlets(std::vector<Stripe>& block) {
    struct Inlet {
        std::size_t first, last;
        double level;
    };
    std::vector<Inlet> inlets;
    std::vector<std::size_t> peaks;
    std::vector<double> ground{0};  // the area under the stripes so far
    for (std::size_t i = 0; i < block.size(); ++i) {
        while (!peaks.empty()) {
            const std::size_t peak = peaks.back();
            const double width = block[i].start - block[peak].end,
                         level = std::min(block[peak].high, block[i].high);
            if (peak + 1 < i &&
                (level - block[0].high) * width - (ground[i] - ground[peak + 1]) >= width * width) {
                while (!inlets.empty() && inlets.back().first > peak) inlets.pop_back();
                inlets.push_back({peak + 1, i - 1, level});
            }
            if (block[peak].high > block[i].high) break;
            peaks.pop_back();
        }
        peaks.push_back(i);
        ground.push_back(ground[i] + (block[i].high - block[0].high) * (block[i].end - block[i].start));
    }
    for (const auto& [first, last, level] : inlets) {
        for (std::size_t i = first; i <= last; ++i) block[i].high = level;
    }
}

/// The hull bounds the whole survey's first and last stripes, but not those of other blocks.
void smooth(std::vector<Stripe>& block, bool is_first, bool is_last) {
    const auto extend = [](Stripe& sliver, const Stripe& inner) {
        sliver.add({.low = inner.low, .high = inner.high});
    };
    const std::size_t last = block.size() - 1;
    if (is_first && last > 0) extend(block[0], block[1]);
    if (is_last && last > 0) extend(block[last], block[last - 1]);
    for (int side = 0; side < 2; ++side) {
        fill_inlets(block);
        for (Stripe& stripe : block) stripe.low = -std::exchange(stripe.high, -stripe.low);
    }
    for (std::size_t i = is_first ? 0 : 1; i < (is_last ? last + 1 : last); ++i) {
        const Stripe &before = block[i > 0 ? i - 1 : i], &after = block[std::min(i + 1, last)];
        block[i].sure_low = std::max({before.low, block[i].low, after.low});
        block[i].sure_high = std::min({before.high, block[i].high, after.high});
    }
}

}  // namespace

void Bands::add(std::span<const Vector2> positions, std::size_t axis) {
    Page* page = nullptr;
    std::int64_t last = 0;
    for (const Vector2& position : positions) {
        const std::int64_t number = cell_of(position[axis] * per_width_);
        if (!page || number >> page_shift != last) page = &pages_[last = number >> page_shift];
        (*page)[number & (page_size - 1)].add({position[1 - axis], position[1 - axis], 1});
        for (; pages_.size() > most_pages_; page = nullptr) widen();
    }
}

void Bands::widen() {
    per_width_ /= 2;
    for (const auto& [key, page] : std::exchange(pages_, {})) {
        for (std::int64_t i = 0; i < page_size; ++i)
            pages_[key >> 1][((key & 1) * page_size + i) / 2].add(page[i]);
    }
}

std::vector<Stripe> Bands::occupied(int shift) const {
    const double width = std::ldexp(1 / per_width_, shift);
    std::vector<Stripe> stripes;
    for (const auto& [key, page] : pages_) {
        for (std::int64_t i = 0; i < page_size; ++i) {
            if (page[i].points == 0) continue;
            const auto number = static_cast<double>((key * page_size + i) >> shift);
            if (stripes.empty() || stripes.back().start != number * width)
                stripes.push_back({number * width, (number + 1) * width});
            stripes.back().add({.low = page[i].low, .high = page[i].high, .points = page[i].points});
        }
    }
    return stripes;
}

std::vector<Stripe> Bands::stripes() const {
    // A stripe must be four spacings wide for its outermost points to lie near its ends.
    std::vector<Stripe> all = occupied(0);
    if (all.empty()) return all;
    const auto width = [&] { return all[0].end - all[0].start; };
    double gap = typical_gap(all);
    for (int shift = 1; all.size() > 2 && gap > width() / 16; ++shift)
        gap = typical_gap(all = occupied(shift));

    std::vector<Stripe> kept;
    for (std::vector<Stripe>& block : blocks_of(without_strays(all))) {
        smooth(block, block.front().start == all.front().start, block.back().end == all.back().end);
        for (Stripe& stripe : block) stripe.low -= 3 * gap, stripe.high += 3 * gap;  // past the last point
        kept.insert(kept.end(), block.begin(), block.end());
    }
    return kept;
}

}  // namespace pointcl::survey
