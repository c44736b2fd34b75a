#include "survey/tiling/store.hpp"

#include <bit>
#include <numeric>
#include <random>

#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

/// As in Points, a "no data" mark such as FLT_MAX is not a position.
bool is_valid(const Vector3& point) {
    return std::abs(point[0]) <= 1e18 && std::abs(point[1]) <= 1e18 && std::abs(point[2]) <= 1e18;
}

/// A k-d tree whose leaves get about the same share of a batch. Node n has the children 2n and 2n + 1.
class Sorter {
public:
    Sorter(const PointView& points, std::size_t leaves) : cuts_(leaves) {
        constexpr std::size_t samples_per_leaf = 16;
        std::minstd_rand random;
        std::vector<Vector3> sample;
        for (std::size_t i = 0; i < samples_per_leaf * leaves; ++i) {
            if (const Vector3 point = points[random() % points.size()]; is_valid(point))
                sample.push_back(point);
        }
        split(1, sample);
    }

    /// An invalid point gets the leaf after the last.
    void sort(const PointView& points, std::size_t begin, std::size_t end, std::uint32_t* leaves) const {
        // A level at a time for many points, so that their loads overlap.
        constexpr std::size_t run = 64;
        std::array<Vector3, run> xyz{};
        std::array<std::uint32_t, run> nodes{};
        const auto first_leaf = static_cast<std::uint32_t>(cuts_.size());
        for (; begin < end; begin += run) {
            const std::size_t count = std::min(run, end - begin);
            for (std::size_t i = 0; i < count; ++i) xyz[i] = points[begin + i];
            for (nodes.fill(1); nodes[0] < first_leaf;) {
                for (std::size_t i = 0; i < run; ++i) {
                    const Cut& cut = cuts_[nodes[i]];
                    nodes[i] = 2 * nodes[i] + (xyz[i][cut.axis] > cut.at);
                }
            }
            for (std::size_t i = 0; i < count; ++i) {
                leaves[begin + i] = is_valid(xyz[i]) ? nodes[i] - first_leaf : first_leaf;
            }
        }
    }

private:
    struct Cut {
        std::size_t axis = 0;
        double at = 0;
    };

    void split(std::size_t node, std::span<Vector3> sample) {
        if (node >= cuts_.size() || sample.empty()) return;
        const std::size_t axis = halve(sample, std::identity()), half = sample.size() / 2;
        cuts_[node] = {axis, sample[half][axis]};
        split(2 * node, sample.first(half));
        split(2 * node + 1, sample.subspan(half));
    }

    std::vector<Cut> cuts_;
};

}  // namespace

void keep_within(const Box& box, Records& records) {
    if (records.points.empty()) return;
    const std::size_t width = records.attributes.size() / records.points.size();
    std::size_t kept = 0;
    for (std::size_t row = 0; row < records.points.size(); ++row) {
        if (!holds(box, records.points[row].xyz)) continue;
        for (std::size_t i = 0; i < width; ++i)
            records.attributes[kept * width + i] = records.attributes[row * width + i];
        records.points[kept++] = records.points[row];
    }
    records.points.resize(kept);
    records.attributes.resize(kept * width);
}

Store::Store(Scratch& scratch, std::size_t input, std::size_t fragment_points, std::size_t attributes)
    : scratch_(scratch),
      next_id_(std::uint64_t{input} << Record::row_bits),
      fragment_points_(fragment_points),
      attributes_(attributes) {}

void Store::add(const PointView& lengths, std::span<const float> attributes) {
    const std::size_t rows = lengths.size();
    if (rows == 0) return;
    const std::size_t leaves = std::bit_ceil(rows / fragment_points_);
    const Sorter sorter(lengths, leaves);
    leaves_.resize(rows);
    parallel_for(rows, 1 << 16, [&](std::size_t begin, std::size_t end) {
        sorter.sort(lengths, begin, end, leaves_.data());
    });

    std::vector<std::uint32_t> ends(leaves + 1);
    for (const std::uint32_t leaf : leaves_) ++ends[leaf];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
    sorted_.resize(rows);
    for (std::size_t row = 0; row < rows; ++row)
        sorted_[ends[leaves_[row]]++] = {lengths[row], next_id_ + row};
    next_id_ += rows;

    const auto valid = std::span(sorted_).first(ends[leaves - 1]);
    for (std::uint32_t leaf = 0, first = 0; first < valid.size(); first += fragments_.back().count) {
        while (ends[leaf] == first) ++leaf;
        const auto count = std::min(ends[leaf] - first, static_cast<std::uint32_t>(2 * fragment_points_));
        fragments_.push_back({box_around(valid.subspan(first, count), &Record::xyz),
                              static_cast<std::uint32_t>(blocks_.size()), first, count});
        grow(box_, fragments_.back().box);
    }
    blocks_.emplace_back(scratch_, valid.size_bytes()).write(0, std::as_bytes(valid));
    if (attributes_ == 0) return;

    std::vector<float> in_order;
    in_order.reserve(valid.size() * attributes_);
    for (const Record& record : valid) {
        const auto own = attributes.subspan((record.id - (next_id_ - rows)) * attributes_, attributes_);
        in_order.insert(in_order.end(), own.begin(), own.end());
    }
    const auto bytes = std::as_bytes(std::span(in_order));
    attribute_blocks_.emplace_back(scratch_, bytes.size()).write(0, bytes);
}

void Store::finish() {
    leaves_ = std::vector<std::uint32_t>();
    sorted_ = std::vector<Record>();
}

void Store::read(const Fragment& fragment, const Box& wanted, std::vector<Record>& records) const {
    if (!touch(fragment.box, wanted)) return;
    const std::size_t start = records.size();
    records.resize(start + fragment.count);
    const std::span<Record> added = std::span(records).subspan(start);
    blocks_[fragment.block].read(std::uint64_t{fragment.first} * sizeof(Record),
                                 std::as_writable_bytes(added));
    if (holds(wanted, fragment.box)) return;
    std::size_t end = start;
    for (const Record record : added) {
        records[end] = record;
        end += holds(wanted, record.xyz);
    }
    records.resize(end);
}

void Store::read(const Fragment& fragment, const Box& wanted, Records& records) const {
    records.points.clear();
    read(fragment, all_space, records.points);
    records.attributes.resize(fragment.count * attributes_);
    if (attributes_ > 0) {
        attribute_blocks_[fragment.block].read(std::uint64_t{fragment.first} * attributes_ * sizeof(float),
                                               std::as_writable_bytes(std::span(records.attributes)));
    }
    if (!holds(wanted, fragment.box)) keep_within(wanted, records);
}

}  // namespace pointcl::survey
