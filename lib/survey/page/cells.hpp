#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include <pointcl/point_view.hpp>

namespace pointcl::survey {

inline std::uint64_t hash_of(double x, double y, double z) {
    std::uint64_t hash = 0;
    for (const double value : {x, y, z}) {
        hash ^= std::bit_cast<std::uint64_t>(value + 0.0);  // -0 is 0
        hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
        hash = (hash ^ (hash >> 29)) * 0xd6e8feb86659fd93;
    }
    return hash ^ (hash >> 32);
}

/// Space cut into boxes. Each level doubles one side, so a cell is two cells of the level below.
class Cells {
public:
    static constexpr int finest = -3 * 30, coarsest = 3 * 1020;

    Cells(int level, const Vector3& scale) {
        for (int axis = 0; axis < 3; ++axis) {
            const int exponent = (level - finest + axis) / 3 + finest / 3;
            per_side_[axis] = std::ldexp(scale[axis], -exponent);
            longest_side_ = std::ldexp(1.0, exponent);
        }
    }

    [[nodiscard]] double longest_side() const { return longest_side_; }

    [[nodiscard]] std::uint64_t key(const double* xyz) const {
        return hash_of(std::floor(xyz[0] * per_side_[0]), std::floor(xyz[1] * per_side_[1]),
                       std::floor(xyz[2] * per_side_[2]));
    }

private:
    Vector3 per_side_{};
    double longest_side_ = 0;
};

/// A number for each of a bounded count of cells, in 12 bytes each.
class CellTable {
public:
    CellTable() = default;
    explicit CellTable(std::size_t cells) : entries_(cells + cells / 2 + 1) {}

    [[nodiscard]] bool empty() const { return entries_.empty(); }
    void prefetch(std::uint64_t key) const { __builtin_prefetch(&entries_[home(key)]); }

    /// The cell's number, which becomes `fresh` if the cell is new.
    std::uint32_t& find(std::uint64_t key, std::uint32_t fresh) {
        const auto tag = static_cast<std::uint32_t>(key) | 1;
        std::size_t at = home(key);
        while (entries_[at].tag != tag && entries_[at].tag != 0) at = at + 1 == entries_.size() ? 0 : at + 1;
        if (entries_[at].tag == 0) entries_[at] = {tag, fresh};
        return entries_[at].number;
    }

private:
    struct Entry {
        std::uint32_t tag;
        std::uint32_t number;
    };

    [[nodiscard]] std::size_t home(std::uint64_t key) const { return (key >> 32) * entries_.size() >> 32; }

    std::vector<Entry> entries_;
};

}  // namespace pointcl::survey
