#pragma once

#include <functional>

#include "pipelines/infer/bulk.hpp"
#include "pipelines/infer/plan.hpp"
#include "survey/job/run.hpp"

namespace pointcl::survey {

/// A full-height column of a scan.
struct Block {
    std::span<const std::uint32_t> rows;  ///< In no useful order.
    std::array<double, 2> centre;
};

/// The columns that a scan is cut into, without those that are too sparse to be worth a pass.
class Blocks {
public:
    /// Warns of, or refuses, a scan that is far sparser than the model expects.
    Blocks(Run& run, const InferPlan& plan, std::span<const Vector3> positions, const Bulk& bulk);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t passes() const { return passes_; }  ///< In one vote.

    void for_each(const std::function<void(const Block&)>& use) const;

private:
    using Strip = std::function<void(std::span<const std::uint32_t> rows, double centre)>;

    void sort_along(std::size_t axis, Rows& rows) const;
    void for_each_strip(std::size_t axis, std::span<const std::uint32_t> sorted, const Strip& use) const;
    void check_density(std::size_t typical) const;

    Run& run_;
    const InferPlan& plan_;
    std::span<const Vector3> positions_;
    Box room_;
    Rows along_x_;
    std::size_t fewest_points_ = 1;
    std::size_t size_ = 0;
    std::size_t passes_ = 0;
};

}  // namespace pointcl::survey
