#pragma once

#include "survey/tiling/store.hpp"

namespace pointcl::survey {

/// The space that some queries still have to look at: a ball around each, in a tree.
class Balls {
public:
    /// Both must outlive it.
    Balls(std::span<const Record> centres, std::span<const float> radii);

    /// Follows a change of the radii.
    void refit() { fit(1, order_); }

    [[nodiscard]] const Box& centres() const { return nodes_[1].centres; }
    [[nodiscard]] Box box() const { return padded(nodes_[1].centres, nodes_[1].radius); }

    /// A box around the parts of `box` that lie in some ball; empty if there are none.
    [[nodiscard]] Box part_of(const Box& box) const;

private:
    struct Node {
        Box centres = no_box;
        double radius = 0;
    };
    using Rows = std::span<std::uint32_t>;

    void arrange(Rows rows);
    const Node& fit(std::size_t node, Rows rows);
    void cover(std::size_t node, std::span<const std::uint32_t> rows, const Box& box, Box& part) const;
    [[nodiscard]] Node ball(std::uint32_t row) const;

    std::span<const Record> centres_;
    std::span<const float> radii_;
    std::vector<std::uint32_t> order_;
    std::vector<Node> nodes_;  ///< Node n has the children 2n and 2n + 1.
};

}  // namespace pointcl::survey
