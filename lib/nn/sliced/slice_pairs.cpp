#include "nn/sliced/slice_pairs.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "nn/run/plan.hpp"

namespace pointcl::nn {
namespace {

using Pair = GrowingLattice::Pair;

/// A rule book, and whether it is run backwards.
using Direction = std::pair<std::size_t, bool>;

/// The pairs that all the layers on one Direction need.
struct Share {
    std::size_t begin = SIZE_MAX;  ///< A row.
    std::size_t end = 0;
    std::vector<std::span<const Pair>> of_tap;
    std::vector<std::size_t> places;  ///< Of each tap's in the buffer.
};

Direction direction_of(const RowRange& range) {
    return {range.layer->rules, range.layer->kind == SparseGraph::Kind::inverse};
}

bool needs_pairs(const RowRange& range) {
    return range.begin < range.end && reads_rules(*range.layer);
}

std::size_t pairs_before(std::span<const Pair> pairs, std::size_t row, bool is_inverse) {
    const auto found = std::ranges::lower_bound(pairs, row, {}, is_inverse ? &Pair::input : &Pair::output);
    return static_cast<std::size_t>(found - pairs.begin());
}

void write_pairs(const std::map<Direction, Share>& shares, Pair* memory) {
    for (const auto& [direction, share] : shares) {
        for (const std::span<const Pair> pairs : share.of_tap) {
            const auto reversed = [](const Pair& pair) { return Pair{pair.output, pair.input}; };
            memory = direction.second ? std::ranges::transform(pairs, memory, reversed).out
                                      : std::ranges::copy(pairs, memory).out;
        }
    }
    std::fill_n(memory, pairs_read_ahead, Pair{});
}

}  // namespace

std::vector<PairLists> upload_pairs(Runtime& runtime, const GrowingLattice& lattice,
                                    const std::vector<RowRange>& ranges) {
    std::map<Direction, Share> shares;
    for (const RowRange& range : ranges) {
        if (!needs_pairs(range)) continue;
        Share& share = shares[direction_of(range)];
        share.begin = std::min(share.begin, range.begin);
        share.end = std::max(share.end, range.end);
    }
    std::size_t count = 0;
    for (auto& [direction, share] : shares) {
        for (const std::span<const Pair> pairs : lattice.pairs(direction.first)) {
            const std::size_t first = pairs_before(pairs, share.begin, direction.second);
            share.of_tap.push_back(
                pairs.first(pairs_before(pairs, share.end, direction.second)).subspan(first));
            share.places.push_back(std::exchange(count, count + share.of_tap.back().size()));
        }
    }

    std::vector<PairLists> all(ranges.size());
    std::vector<std::uint32_t> starts;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
        const RowRange& range = ranges[i];
        if (!needs_pairs(range)) continue;
        const Direction direction = direction_of(range);
        const Share& share = shares.at(direction);
        PairLists& lists = all[i];
        // One more block, which never runs, covers the other layers' pairs up to the next tap's.
        lists = {.taps = share.of_tap.size(),
                 .block_rows = rows_of_a_block(runtime),
                 .blocks = divide_up(range.end - range.begin, rows_of_a_block(runtime)) + 1,
                 .first_row = range.begin,
                 .first_start = starts.size()};
        for (std::size_t tap = 0; tap < lists.taps; ++tap) {
            const std::span<const Pair> pairs = share.of_tap[tap];
            std::size_t at = pairs_before(pairs, range.begin, direction.second);
            for (std::size_t block = 0; block < lists.blocks; ++block) {
                const std::size_t row = std::min(range.begin + block * lists.block_rows, range.end);
                // A row has at most one pair under a tap.
                at += pairs_before(pairs.subspan(at, std::min(lists.block_rows, pairs.size() - at)), row,
                                   direction.second);
                starts.push_back(static_cast<std::uint32_t>(share.places[tap] + at));
            }
            lists.count += starts.back() - starts[starts.size() - lists.blocks];
        }
    }
    if (starts.empty()) return all;

    const std::size_t bytes = (count + pairs_read_ahead) * sizeof(Pair);
    const Buffer pairs = runtime.scratch(bytes);
    runtime.overwrite(pairs, bytes,
                      [&](std::byte* memory) { write_pairs(shares, reinterpret_cast<Pair*>(memory)); });
    const Buffer uploaded_starts = runtime.upload(starts);
    for (PairLists& lists : all) {
        lists.pairs = pairs;
        lists.starts = uploaded_starts;
    }
    return all;
}

}  // namespace pointcl::nn
