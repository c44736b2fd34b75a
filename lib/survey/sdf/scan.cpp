#include "survey/sdf/scan.hpp"

#include "survey/job/outputs.hpp"

namespace pointcl::survey {

Scan::Scan(Run& run, std::size_t room, std::size_t work_bytes) : run_(run), input_(run.inputs.front()) {
    keep_streams(run);
    const bool needs_sample = !picture_paths(run.job).empty();
    run.monitor.timed("read", [&] {
        Batches batches(input_, run.read_options(run.needs_fields()));
        Cloud batch;
        batches.add_to(batch, 1);
        input_.layout = batch.select({});
        const std::size_t width = point_bytes(batch);
        // The next batch is read while one is worked on.
        batch_rows_ = run.memory.batch_bytes() / (2 * width + work_bytes) + 1;
        input_.points = 0;
        do {
            batches.add_to(batch, batch_rows_ - batch.size());
            if (needs_sample) pick_sample(batch.points());
            input_.points += batch.size();
            input_.extent.add(batch.points());
            // A cloud that grows can reserve twice its size.
            if (2 * width * input_.points <= room) {
                held_.push_back(std::move(batch));
            } else {
                held_.clear();
            }
            batch = {};
        } while (batches.add_to(batch, 1) > 0);
    });
    input_.is_empty = input_.points == 0;
    run.check_coordinates(input_);
    run.agree_on_units();
}

void Scan::pick_sample(const PointView& points) {
    constexpr std::size_t wanted = 100'000;
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (sample_.size() < wanted) {
            sample_.push_back(points[row]);
        } else if (const std::uint64_t place = random_() % (input_.points + row + 1); place < wanted) {
            sample_[place] = points[row];
        }
    }
}

void Scan::for_each(const std::function<void(Cloud&)>& use) {
    if (!held_.empty()) {
        for (Cloud& batch : held_) {
            use(batch);
            batch = {};
        }
        return;
    }
    std::uint64_t rows = 0;
    Batches(input_, run_.read_options(run_.needs_fields())).for_each(batch_rows_, [&](Cloud& batch) {
        rows += batch.size();
        use(batch);
    });
    if (rows != input_.points) input_.fail_as_changed();
}

}  // namespace pointcl::survey
