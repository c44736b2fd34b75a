#include "nn/sliced/growing_lattice.hpp"

#include <algorithm>
#include <utility>

#include "core/floor_divide.hpp"

namespace pointcl::nn {
namespace {

/// The last output whose filter ends before `input_end`, and one more.
std::int32_t windows_end(std::int32_t input_end, int span, int stride, int padding) {
    if (input_end == lattice_end) return lattice_end;
    return std::max(floor_divide(input_end + padding - span, stride) + 1, -lattice_end);
}

int span_of(const Filter& filter, std::size_t axis) {
    return (filter.size[axis] - 1) * filter.dilation[axis] + 1;
}

SiteKey first_key_at(std::int32_t x) {
    return key_of({x, -lattice_end, -lattice_end});
}

void append_readers(const Site& site, const Filter& filter, std::vector<SiteKey>& outputs) {
    Site low{}, high{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        low[axis] = windows_end(site[axis], span_of(filter, axis), filter.stride[axis], filter.padding[axis]);
        high[axis] = floor_divide(site[axis] + filter.padding[axis], filter.stride[axis]);
    }
    const auto reads = [&](std::int32_t output, std::size_t axis) {
        return (site[axis] + filter.padding[axis] - output * filter.stride[axis]) % filter.dilation[axis] ==
               0;
    };
    for (std::int32_t x = low[0]; x <= high[0]; ++x) {
        for (std::int32_t y = low[1]; y <= high[1]; ++y) {
            for (std::int32_t z = low[2]; z <= high[2]; ++z)
                if (reads(x, 0) && reads(y, 1) && reads(z, 2)) outputs.push_back(key_of({x, y, z}));
        }
    }
}

}  // namespace

GrowingLattice::GrowingLattice(const SparseGraph& graph) : sets_(graph.rules.size() + 1) {
    for (const SparseGraph::Rules& rules : graph.rules) {
        Book book{std::get<Filter>(rules.filter), rules.sites, books_.size() + 1};
        if (book.filter.sites == OutputSites::submanifold) {
            book.output = book.input;
            book.is_mirrored = rules.taps % 2 == 1;
            for (std::size_t axis = 0; axis < 3; ++axis)
                book.filter.padding[axis] = book.filter.size[axis] / 2 * book.filter.dilation[axis];
        }
        book.pairs.resize(rules.taps);
        books_.push_back(std::move(book));
    }
}

void GrowingLattice::clear() {
    for (SiteSet& set : sets_) {
        set.keys.clear();
        set.end = -lattice_end;
    }
    for (Book& book : books_) {
        book.matched = book.spread = 0;
        book.unsettled.clear();
        for (std::vector<Pair>& of_tap : book.pairs) of_tap.clear();
    }
}

void GrowingLattice::add(std::span<const SiteKey> sites, std::int32_t end) {
    sets_[0].keys.insert(sets_[0].keys.end(), sites.begin(), sites.end());
    sets_[0].end = end;
    for (Book& book : books_) {
        if (book.output != book.input) grow_outputs(book);
        match(book);
    }
}

std::size_t GrowingLattice::rows_before(std::size_t set, std::int32_t end) const {
    const std::vector<SiteKey>& keys = sets_[set].keys;
    return static_cast<std::size_t>(std::ranges::lower_bound(keys, first_key_at(end)) - keys.begin());
}

std::int32_t GrowingLattice::outputs_end(const Book& book, std::int32_t input_end) const {
    const Filter& filter = book.filter;
    return std::min(sets_[book.output].end,
                    windows_end(input_end, span_of(filter, 0), filter.stride[0], filter.padding[0]));
}

std::int32_t GrowingLattice::determined(const SparseGraph::Layer& layer, std::int32_t input_end) const {
    const Book& book = books_[layer.rules];
    if (layer.kind != SparseGraph::Kind::inverse) return outputs_end(book, input_end);
    const std::int32_t own_end = sets_[book.input].end;
    const std::int64_t coarse_end = std::min(input_end, outputs_end(book, own_end));
    if (coarse_end == lattice_end) return own_end;
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(
        coarse_end * book.filter.stride[0] - book.filter.padding[0], -lattice_end, own_end));
}

void GrowingLattice::grow_outputs(Book& book) {
    const Filter& filter = book.filter;
    const SiteSet& input = sets_[book.input];
    const bool is_floored = filter.sites == OutputSites::floored;
    std::vector<SiteKey>& made = book.unsettled;
    for (; book.spread < input.keys.size(); ++book.spread) {
        Site site = site_of(input.keys[book.spread]);
        if (!is_floored) {
            append_readers(site, filter, made);
            continue;
        }
        for (std::size_t axis = 0; axis < 3; ++axis)
            site[axis] = floor_divide(site[axis], filter.stride[axis]);
        if (made.empty() || made.back() != key_of(site)) made.push_back(key_of(site));
    }
    // They come in two or so ascending runs for each x, which suits a merging sort.
    std::ranges::stable_sort(made);
    made.erase(std::ranges::unique(made).begin(), made.end());

    SiteSet& output = sets_[book.output];
    output.end = is_floored ? windows_end(input.end, filter.stride[0], filter.stride[0], 0)
                            : windows_end(input.end, span_of(filter, 0), filter.stride[0], filter.padding[0]);
    const auto settled = std::ranges::lower_bound(made, first_key_at(output.end));
    output.keys.insert(output.keys.end(), made.begin(), settled);
    made.erase(made.begin(), settled);
}

void GrowingLattice::match(Book& book) {
    const Filter& filter = book.filter;
    const std::vector<SiteKey>& outputs = sets_[book.output].keys;
    // A mirrored book needs only the taps up to its centre, and those look at no later site.
    const std::size_t end = book.is_mirrored
                                ? outputs.size()
                                : rows_before(book.output, outputs_end(book, sets_[book.input].end));
    const std::size_t first = std::exchange(book.matched, end);
    if (first == end) return;
    corners_.clear();
    for (std::size_t output = first; output < end; ++output) {
        Site site = site_of(outputs[output]);
        for (std::size_t axis = 0; axis < 3; ++axis)
            site[axis] = site[axis] * filter.stride[axis] - filter.padding[axis];
        corners_.push_back(key_of(site));
    }

    std::vector<SiteKey>& inputs = sets_[book.input].keys;
    inputs.push_back(INT64_MAX);  // ends every search
    const std::size_t taps = book.is_mirrored ? book.pairs.size() / 2 + 1 : book.pairs.size();
    const auto height = static_cast<std::size_t>(filter.size[2]);
    for (std::size_t lowest = 0; lowest < taps; lowest += height) {
        const auto column = static_cast<int>(lowest / height);
        const SiteKey shift = key_of(
            {column / filter.size[1] * filter.dilation[0], column % filter.size[1] * filter.dilation[1], 0});
        const int step = filter.dilation[2];
        const SiteKey reach = static_cast<SiteKey>(std::min(height, taps - lowest) - 1) * step;
        auto bottom = std::ranges::lower_bound(inputs, corners_.front() + shift);
        auto output = static_cast<std::uint32_t>(first);
        for (const SiteKey corner : corners_) {
            const SiteKey start = corner + shift;
            while (*bottom < start) ++bottom;
            for (auto input = bottom; *input <= start + reach; ++input) {
                const auto rise = static_cast<int>(*input - start);
                if (step > 1 && rise % step != 0) continue;
                book.pairs[lowest + static_cast<std::size_t>(step > 1 ? rise / step : rise)].push_back(
                    {static_cast<std::uint32_t>(input - inputs.begin()), output});
            }
            ++output;
        }
    }
    inputs.pop_back();

    for (std::size_t tap = taps; tap < book.pairs.size(); ++tap) {
        const std::vector<Pair>& opposite = book.pairs[book.pairs.size() - 1 - tap];
        std::vector<Pair>& own = book.pairs[tap];
        const std::size_t known = own.size();
        own.resize(opposite.size());
        for (std::size_t i = known; i < own.size(); ++i) own[i] = {opposite[i].output, opposite[i].input};
    }
}

}  // namespace pointcl::nn
