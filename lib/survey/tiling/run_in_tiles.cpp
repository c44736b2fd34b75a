// A job in tiles. While one group of inputs is computed, the next is read and the last is written.

#include <utility>

#include "survey/job/outputs.hpp"
#include "survey/job/stamp.hpp"
#include "survey/job/summary.hpp"
#include "survey/tiling/cell_work.hpp"
#include "survey/tiling/cells.hpp"
#include "survey/tiling/tile.hpp"

namespace pointcl::survey {
namespace {

/// One loads its tile while the other has the device.
constexpr std::size_t workers_per_device = 2;

class Pass {
public:
    Pass(Run& run, bool trust_headers, const std::vector<Path>& redo)
        : run_(run),
          own_work_(run.operation.cell_work),
          workers_(workers_per_device * std::max<std::size_t>(1, run.job.devices.size())),
          capacity_(run.memory.tile_points(workers_)),
          catalog_(run, trust_headers, capacity_),
          inputs_in_([this](const Box& box) { return catalog_.inputs_in(box); }),
          schedule_(run, catalog_, pending(redo), is_one_group()) {
        for (const Context& context : run.contexts()) {
            // A quarter of a device's memory is the largest buffer that all drivers allow.
            capacity_ =
                std::min(capacity_, context.device().memory() / 4 / run.memory.search_bytes_per_point());
        }
        run.report.tiles.resize(run.contexts().size());
    }

    void work() {
        std::uint64_t points = 0;
        for (std::size_t number = 0; number < schedule_.size(); ++number) {
            for (const Input* input : schedule_.group(number))
                points += input->points * (catalog_.has_read(*input) ? 2 : 3);
        }
        run_.monitor.expect(points);
        if (own_work_) own_work_->begin(run_, catalog_, workers_);
        std::optional<Task> reading, writing;
        for (std::size_t number = 0; number < schedule_.size(); ++number) {
            if (reading) reading->wait();
            const std::shared_ptr<Group> group = open_group(number);
            reading.emplace(run_.monitor, [this, number] { read_ahead(number + 1); });
            if (!group->inputs.empty()) compute(*group);
            group->stores.clear();
            for (const Input& input : run_.inputs) {
                if (!schedule_.is_needed_after(input, number)) catalog_.release(input);
            }
            if (writing) writing->wait();
            writing.emplace(run_.monitor, [this, group] { write(*group); });
        }
        if (reading) reading->wait();
        if (writing) writing->wait();
        renew_stamps(run_, inputs_in_);
        summary_.fill(run_);
    }

private:
    std::vector<Input*> pending(const std::vector<Path>& redo) {
        std::vector<Input*> inputs = run_.targets();
        if (!may_skip(run_)) return inputs;
        std::erase_if(inputs, [&](const Input* input) {
            if (std::ranges::count(redo, input->output) > 0 || !is_finished(run_, *input, inputs_in_))
                return false;
            run_.report.skipped.push_back(input->output);
            return true;
        });
        return inputs;
    }

    [[nodiscard]] bool is_one_group() const {
        // An input that is replaced must first have served all its neighbours.
        return !run_.job.outputs.empty() || run_.operation.needs_moments || run_.operation.conclude ||
               run_.replaces_inputs();
    }

    void read_ahead(std::size_t number) {
        if (number == schedule_.size()) return;
        for (const Input* input : schedule_.needs(number)) catalog_.store(*input);
    }

    std::shared_ptr<Group> open_group(std::size_t number) {
        auto group = std::make_shared<Group>();
        for (Input* input : schedule_.group(number)) {
            std::shared_ptr<const Store> store = catalog_.store(*input);
            if (!store) continue;
            group->inputs.push_back(input);
            group->stores.push_back(std::move(store));
            group->results.try_emplace(input->number, run_.scratch, run_.operation, input->points,
                                       catalog_.batch_rows());
        }
        return group;
    }

    void compute(Group& group) {
        std::uint64_t points = 0;
        for (const Input* input : group.inputs) points += input->extent.valid_points;
        if (!picture_paths(run_.job).empty()) {
            const std::size_t samples =
                std::min<std::size_t>(500'000, run_.memory.batch_bytes() / 2 / sizeof(Group::Sample));
            group.sample_one_in = points / samples + 1;
        }
        // The plan is an estimate, and separate references take their share. Small tiles only feed more
        // devices.
        const std::size_t room = capacity_ / 100 * (run_.operation.is_self() ? 85 : 40);
        const std::size_t least = run_.contexts().size() > 1 ? 1000 : 500'000;
        // A cell with a wide margin is not worth cutting for a second worker.
        const std::size_t parts = own_work_ ? run_.contexts().size() : workers_;
        const std::vector<Box> cells =
            plan_cells(group.stores, std::min(room, std::max(least, points / parts + 1)));

        std::atomic<std::size_t> next = workers_;
        std::deque<Task> tasks;
        for (std::size_t first = 0; first < std::min(workers_, cells.size()); ++first) {
            tasks.emplace_back(run_.monitor, [&, first] {
                const std::size_t device = first % run_.contexts().size();
                std::optional<TileWorker> worker;
                if (!own_work_)
                    worker.emplace(run_, catalog_, schedule_, group, run_.contexts()[device], capacity_);
                for (std::size_t cell = first; cell < cells.size(); cell = next++) {
                    const std::size_t tiles = worker
                                                  ? worker->compute(cells[cell])
                                                  : own_work_->compute(catalog_, group, device, cells[cell]);
                    const std::scoped_lock lock(group.mutex);
                    run_.report.tiles[device] += tiles;
                }
            });
        }
        for (Task& task : tasks) task.wait();
    }

    std::optional<Picture> start_picture(Group& group) {
        if (group.sample_one_in == 0) return {};
        std::vector<Group::Sample> samples = std::move(group.samples);
        std::ranges::sort(samples, {}, [](const Group::Sample& sample) { return sample.record.id; });
        std::vector<double> xyz;
        std::vector<float> values;
        for (const auto& [record, value] : samples) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                xyz.push_back(record.xyz[axis] / run_.units.scale[axis]);
            values.push_back(value);
        }
        return Picture(PointView(xyz), values, picture_options(run_));
    }

    void write(Group& group) {
        std::optional<Picture> picture = start_picture(group);
        Outputs joined(run_, group.inputs);
        for (const Input* input : group.inputs) run_.tolerate([&] { write(group, *input, joined, picture); });
        run_.report.duplicates += group.duplicates;
        if (run_.has_failures()) return;
        joined.commit();
        for (const Path& path : picture_paths(run_.job)) {
            run_.monitor.timed("picture", [&] { picture->write(path); });
            run_.report.outputs.push_back(path);
        }
    }

    void write(Group& group, const Input& input, Outputs& joined, std::optional<Picture>& picture) {
        Outputs own(run_, input);
        const std::size_t batch_rows = catalog_.batch_rows();
        std::uint64_t done = 0;
        const auto write_rows = [&](Cloud& batch, std::size_t rows) {
            if (rows != std::min<std::uint64_t>(batch_rows, input.points - done)) input.fail_as_changed();
            Columns fields =
                presented(run_, group.results.at(input.number).batch(done / batch_rows, rows), group.moments);
            if (run_.operation.revise) run_.operation.revise(run_, batch.points(), fields);
            if (own_work_) own_work_->review(input, batch, fields);
            if (!run_.operation.gives_rows) summary_.add(fields.back());
            if (picture)
                run_.monitor.timed("picture",
                                   [&] { picture->add(batch.points(), fields.back().as<float>()); });
            write_batch(run_, batch, std::move(fields), {&own, &joined});
            done += rows;
            run_.monitor.advance(rows);
        };
        const bool with_fields = run_.needs_fields() || own_work_;
        if (with_fields || picture || run_.operation.revise) {
            Batches(input, run_.read_options(with_fields)).for_each(batch_rows, [&](Cloud& batch) {
                write_rows(batch, batch.size());
            });
            if (done != input.points) input.fail_as_changed();
        }
        for (Cloud none; done < input.points;)
            write_rows(none, std::min<std::uint64_t>(batch_rows, input.points - done));
        own.commit();
        write_stamp(run_, input, group.reach, inputs_in_);
        run_.count(input);
    }

    Run& run_;
    CellWork* own_work_;
    std::size_t workers_;
    std::size_t capacity_;
    Catalog catalog_;
    InputsIn inputs_in_;
    Schedule schedule_;
    Summary summary_;
};

}  // namespace

void run_in_tiles(Run& run) {
    try {
        run.monitor.supervise([&] { Pass(run, run.inputs.size() > 1, {}).work(); });
    } catch (const WrongBox&) {
        // What is finished may have missed that file's points.
        const Report first = std::exchange(run.report, {.failures = run.report.failures});
        run.monitor.expect(0);
        run.monitor.supervise([&] { Pass(run, false, first.outputs).work(); });
    }
}

}  // namespace pointcl::survey
