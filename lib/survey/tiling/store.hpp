#pragma once

#include <vector>

#include "core/boxes.hpp"
#include "survey/job/input.hpp"

namespace pointcl::survey {

/// A point as a length on each axis, and where it came from.
struct Record {
    static constexpr unsigned row_bits = 40;

    Vector3 xyz;
    std::uint64_t id;  ///< Its input's number above its row, so ids ascend in the survey's order.

    [[nodiscard]] std::uint64_t row() const { return id % (std::uint64_t{1} << row_bits); }
    [[nodiscard]] std::size_t input() const { return id >> row_bits; }
};

inline PointView view_of(std::span<const Record> records) {
    return records.empty() ? PointView() : PointView(records[0].xyz.data(), records.size(), sizeof(Record));
}

/// Points, and the same number of attributes for each.
struct Records {
    std::vector<Record> points;
    std::vector<float> attributes;
};

/// Drops the points outside a box.
void keep_within(const Box& box, Records& records);

/// The valid points of one input in the temporary file, where those in a box can be found without reading
/// the others. Each batch is cut into compact fragments of its own, so one pass builds it.
class Store {
public:
    struct Fragment {
        Box box;
        std::uint32_t block;
        std::uint32_t first;
        std::uint32_t count;
    };

    /// A fragment holds about `fragment_points`, and at most twice that.
    Store(Scratch& scratch, std::size_t input, std::size_t fragment_points, std::size_t attributes = 0);

    /// Adds the input's next points.
    void add(const PointView& lengths, std::span<const float> attributes = {});
    /// Frees what `add` works in.
    void finish();

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] const std::vector<Fragment>& fragments() const { return fragments_; }

    /// Appends the fragment's points that lie in `wanted`. Copies of a point come in the order of their rows.
    void read(const Fragment& fragment, const Box& wanted, std::vector<Record>& records) const;
    /// The same points with their attributes, in place of those that `records` held.
    void read(const Fragment& fragment, const Box& wanted, Records& records) const;

private:
    Scratch& scratch_;
    std::uint64_t next_id_;
    std::size_t fragment_points_;
    std::size_t attributes_;
    Box box_ = no_box;
    std::vector<Scratch::Block> blocks_;
    std::vector<Scratch::Block> attribute_blocks_;
    std::vector<Fragment> fragments_;
    std::vector<std::uint32_t> leaves_;
    std::vector<Record> sorted_;
};

}  // namespace pointcl::survey
