#include "pipelines/infer/passes.hpp"

#include <pointcl/sampling.hpp>

#include "core/boxes.hpp"
#include "core/vectors.hpp"
#include "pipelines/infer/attributes.hpp"
#include "pipelines/infer/blocks.hpp"
#include "pipelines/infer/common.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;
using RowSpan = std::span<const std::uint32_t>;

/// Where a pass's positions count from, and what they are multiplied by.
struct PassFrame {
    Vector3 origin{};
    double scale = 1;
};

/// Turns rows into a network's input.
class Feeder {
public:
    Feeder(const InferPlan& plan, const Samples& samples, const Box& room, PassSink& sink)
        : plan_(plan), samples_(samples), room_(room), sink_(sink) {}

    void expect(std::size_t passes) { sink_.expect(passes); }

    void add(RowSpan rows, const PassFrame& frame) {
        input_.clear();
        const auto channel = [&](InputChannels kind, std::uint32_t row, std::size_t axis) -> double {
            if (kind == InputChannels::colour) return samples_.colours[row][axis];
            if (kind == InputChannels::normal) return samples_.normals[row][axis];
            const double coordinate = samples_.positions[row][axis], length = side(room_, axis);
            if (kind == InputChannels::position) return (coordinate - frame.origin[axis]) * frame.scale;
            return length > 0 ? (coordinate - room_.min[axis]) / length : 0;
        };
        for (std::size_t i = 0; i < plan_.points; ++i) {
            for (const InputChannels kind : plan_.channels) {
                for (std::size_t axis = 0; axis < 3; ++axis)
                    input_.push_back(static_cast<float>(channel(kind, rows[i % rows.size()], axis)));
            }
        }
        sink_.add(rows, input_);
    }

private:
    const InferPlan& plan_;
    const Samples& samples_;
    Box room_;
    PassSink& sink_;
    std::vector<float> input_;
};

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
                         Feeder& feeder) {
    const std::size_t most = 32 * plan.points;
    feeder.expect(plan.votes);
    for (std::size_t vote = 0; vote < plan.votes; ++vote) {
        const bool keeps_order = vote == 0 && all.size() >= plan.points && all.size() <= most;
        Rows rows = keeps_order ? all : draw(all, most, vote);
        if (rows.size() > plan.points)
            rows = spread_evenly(run.contexts().front(), positions, rows, plan.points);
        feeder.add(rows, unit_ball(positions, rows));
    }
}

PassFrame frame_in_block(const InferPlan& plan, std::span<const Vector3> positions, RowSpan pass,
                         const Block& block, double floor) {
    if (!plan.centre_on_points) return {{block.centre[0], block.centre[1], floor}};
    const Vector3 least = box_around(pass, [&](std::uint32_t row) { return positions[row]; }).min;
    return {{least[0] + plan.block_size / 2, least[1] + plan.block_size / 2, floor}};
}

}  // namespace

std::size_t draw_passes(Run& run, const InferPlan& plan, Samples& samples, PassSink& sink) {
    const std::span<const Vector3> positions = samples.positions;
    const Bulk bulk = run.monitor.timed("prepare", [&] { return Bulk(positions, plan.block_size); });
    if (bulk.rows.empty()) refuse_input(run, "all coordinates are marks for missing data");
    if (plan.takes(InputChannels::normal) && samples.normals.empty())
        samples.normals = estimate_normals(run, samples, bulk, plan.block_size == 0);
    Feeder feeder(plan, samples, bulk.box, sink);
    if (plan.classifies) {
        draw_for_classifier(run, plan, positions, bulk.rows, feeder);
        return 1;
    }
    if (plan.block_size == 0) {
        const PassFrame frame = unit_ball(positions, bulk.rows);
        feeder.expect(plan.votes * plan.passes_for(bulk.rows.size()));
        for_each_pass(plan, bulk.rows, [&](RowSpan pass) { feeder.add(pass, frame); });
        return 1;
    }
    const Blocks blocks(run, plan, positions, bulk);
    feeder.expect(plan.votes * blocks.passes());
    blocks.for_each([&](const Block& block) {
        for_each_pass(plan, block.rows, [&](RowSpan pass) {
            feeder.add(pass, frame_in_block(plan, positions, pass, block, bulk.box.min[2]));
        });
    });
    return blocks.size();
}

}  // namespace pointcl::survey
