#include "pipelines/infer/passes.hpp"

#include <pointcl/sampling.hpp>

#include "core/boxes.hpp"
#include "core/vectors.hpp"
#include "pipelines/infer/blocks.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;
using RowSpan = std::span<const std::uint32_t>;

/// Up to `most` rows in random order, as in training: a ball query takes the first points that it meets, so
/// a scanner's order would leave its neighbourhoods lopsided. Each row's lot depends on it and the vote
/// alone.
Rows draw(RowSpan rows, std::size_t most, std::size_t vote) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> lots;
    lots.reserve(rows.size());
    for (const std::uint32_t row : rows)
        lots.emplace_back(static_cast<std::uint32_t>(Random(vote).fork(row).uniform(0, 0x1p32)), row);
    const auto end = lots.begin() + static_cast<std::ptrdiff_t>(std::min(most, lots.size()));
    std::nth_element(lots.begin(), end, lots.end());
    std::sort(lots.begin(), end);
    Rows drawn;
    for (auto lot = lots.begin(); lot != end; ++lot) drawn.push_back(lot->second);
    return drawn;
}

PassFrame unit_ball(std::span<const Vector3> positions, RowSpan rows) {
    const Vector3 centre = mean_of(positions, rows);
    double radius = 0;
    for (const std::uint32_t row : rows) radius = std::max(radius, length(positions[row] - centre));
    return {centre, std::isnormal(radius) ? 1 / radius : 1};
}

/// The passes of a segmenter over one block or shape. The last is filled up from the first.
void for_each_pass(const InferPlan& plan, RowSpan rows, const std::function<void(RowSpan)>& use) {
    const std::size_t passes = plan.passes_for(rows.size());
    for (std::size_t vote = 0; vote < plan.votes; ++vote) {
        Rows drawn = draw(rows, passes * plan.points, vote);
        // Exactly one pass was most likely prepared as one.
        if (vote == 0 && rows.size() == plan.points) std::ranges::sort(drawn);
        Rows pass(std::min(plan.points, drawn.size()));
        for (std::size_t first = 0; first < passes * plan.points; first += plan.points) {
            for (std::size_t i = 0; i < pass.size(); ++i) pass[i] = drawn[(first + i) % drawn.size()];
            use(pass);
        }
    }
}

/// Classifiers are trained on evenly spread points, which a scan's are not.
Rows spread_evenly(const Context& context, std::span<const Vector3> positions, RowSpan rows,
                   std::size_t count) {
    const PassFrame frame = unit_ball(positions, rows);
    std::vector<Vector3> own;
    for (const std::uint32_t row : rows) own.push_back(frame.scale * (positions[row] - frame.origin));
    Rows picked;
    const Batch batch(Points(context, PointView(own), {}));
    for (const std::int32_t place : farthest_point_sample(batch, count).download<std::int32_t>())
        picked.push_back(rows[place]);
    return picked;
}

void draw_for_classifier(Run& run, const InferPlan& plan, std::span<const Vector3> positions, const Rows& all,
                         Ballot& ballot) {
    const std::size_t most = 32 * plan.points;
    ballot.expect(plan.votes);
    for (std::size_t vote = 0; vote < plan.votes; ++vote) {
        const bool keeps_order = vote == 0 && all.size() >= plan.points && all.size() <= most;
        Rows rows = keeps_order ? all : draw(all, most, vote);
        if (rows.size() > plan.points)
            rows = spread_evenly(run.contexts().front(), positions, rows, plan.points);
        ballot.add(rows, unit_ball(positions, rows));
    }
}

PassFrame frame_in_block(const InferPlan& plan, std::span<const Vector3> positions, RowSpan pass,
                         const Block& block, double floor) {
    if (!plan.centre_on_points) return {{block.centre[0], block.centre[1], floor}};
    const Vector3 least = box_around(pass, [&](std::uint32_t row) { return positions[row]; }).min;
    return {{least[0] + plan.block_size / 2, least[1] + plan.block_size / 2, floor}};
}

}  // namespace

std::size_t draw_passes(Run& run, const InferPlan& plan, std::span<const Vector3> positions, const Bulk& bulk,
                        Ballot& ballot) {
    if (plan.classifies) {
        draw_for_classifier(run, plan, positions, bulk.rows, ballot);
        return 1;
    }
    if (plan.block_size == 0) {
        const PassFrame frame = unit_ball(positions, bulk.rows);
        ballot.expect(plan.votes * plan.passes_for(bulk.rows.size()));
        for_each_pass(plan, bulk.rows, [&](RowSpan pass) { ballot.add(pass, frame); });
        return 1;
    }
    const Blocks blocks(run, plan, positions, bulk);
    ballot.expect(plan.votes * blocks.passes());
    blocks.for_each([&](const Block& block) {
        for_each_pass(plan, block.rows, [&](RowSpan pass) {
            ballot.add(pass, frame_in_block(plan, positions, pass, block, bulk.box.min[2]));
        });
    });
    return blocks.size();
}

}  // namespace pointcl::survey
