// A job that fits in memory: one index over all its points.

#include <algorithm>

#include "core/boxes.hpp"
#include "survey/job/hold.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/precision.hpp"
#include "survey/job/stamp.hpp"
#include "survey/job/summary.hpp"

namespace pointcl::survey {
namespace {

class Whole {
public:
    explicit Whole(Run& run) : run_(run), clouds_(run.inputs.size()), room_(run.memory.whole_bytes()) {}

    bool read() {
        bool fits = true;
        for (Input& input : run_.inputs) {
            if (fits) run_.attempt(input, [&] { fits = read(input); });
            if (input.failed) clouds_[input.number] = {};
        }
        return fits;
    }

    bool compute() {
        run_.agree_on_units();
        if (run_.targets().empty()) return true;
        const Vector3& scale = run_.units.scale;
        targets_ = joined(&Input::is_target, joined_targets_);
        Question question{targets_.scaled(scale), {}, scale};
        std::vector<double> references;
        if (!run_.operation.is_self()) {
            question.queries =
                std::exchange(question.points, joined(&Input::is_searched, references).scaled(scale));
        }
        const bool may_blur = may_be_too_wide(box_of_lengths());
        try {
            answers_ = answer(run_.operation, run_.contexts().front(), question, may_blur);
        } catch (const Error& error) {
            if (error.code() == ErrorCode::out_of_memory) return false;  // the device is the smaller
            throw;
        }
        return !may_blur || !is_too_wide(run_.operation, targets_.scaled(scale),
                                         std::exchange(answers_.reach, {}), answers_.origin);
    }

    void write() {
        if (run_.targets().empty()) return;
        const Moments moments =
            run_.operation.needs_moments ? Moments::of(answers_.columns[0].as<float>()) : Moments{};
        Columns fields = presented(run_, std::move(answers_.columns), moments);
        if (run_.operation.revise) run_.operation.revise(run_, targets_, fields);
        const Field last = run_.operation.gives_rows ? Field{} : fields.back();
        const std::vector<Path> paths =
            run_.report.failures.empty() ? picture_paths(run_.job) : std::vector<Path>{};
        const PictureOptions options = picture_options(run_);
        Task drawing(run_.monitor, [&] {
            Summary summary;
            summary.add(last);
            summary.fill(run_, &last);
            for (const Path& path : paths) {
                run_.monitor.timed("picture",
                                   [&] { write_picture(path, targets_, last.as<float>(), options); });
            }
        });
        write_files(std::move(fields));
        drawing.wait();
        run_.report.outputs.insert(run_.report.outputs.end(), paths.begin(), paths.end());
        run_.report.duplicates = std::ranges::count(answers_.duplicates, 1);
    }

private:
    bool read(Input& input) {
        // Several files are joined in a copy, and dropping points makes another.
        const auto cost = [&](const Cloud& cloud) {
            return point_bytes(cloud) * (run_.operation.effect == Effect::add_fields ? 1 : 2) +
                   run_.memory.search_bytes_per_point() +
                   (run_.inputs.size() > 1 ? sizeof(Vector3) + run_.operation.row_bytes() : 0);
        };
        std::optional<Cloud> cloud =
            try_to_hold(run_, input, input.is_target && run_.needs_fields(), cost, room_);
        if (!cloud) return false;
        room_ -= cloud->size() * cost(*cloud);
        clouds_[input.number] = std::move(*cloud);
        run_.check_coordinates(input);
        return true;
    }

    Box box_of_lengths() {
        Box box = no_box;
        for (const Input& input : run_.inputs) {
            if (!input.failed && input.extent.valid_points > 0) grow(box, input.extent.box);
        }
        return scaled(box, run_.units.scale);
    }

    /// The points of the inputs that have a role, end to end.
    PointView joined(bool Input::*role, std::vector<double>& copy) const {
        std::vector<const Cloud*> parts;
        std::size_t size = 0;
        for (const Input& input : run_.inputs) {
            if (input.*role) size += parts.emplace_back(&clouds_[input.number])->xyz.size();
        }
        if (parts.size() == 1) return parts[0]->points();
        copy.reserve(size);
        for (const Cloud* part : parts) copy.insert(copy.end(), part->xyz.begin(), part->xyz.end());
        return PointView(copy);
    }

    void write_files(Columns fields) {
        const std::vector<Input*> targets = run_.targets();
        std::vector<const Input*> used;
        for (const Input& input : run_.inputs) {
            if (!input.failed && input.extent.valid_points > 0) used.push_back(&input);
        }
        Outputs joined(run_, targets);
        std::size_t first = 0;
        for (Input* input : targets) {
            run_.tolerate([&] {
                Outputs own(run_, *input);
                write_batch(run_, clouds_[input->number],
                            targets.size() == 1 ? std::move(fields) : rows_of(fields, first, input->points),
                            {&own, &joined});
                own.commit();
                write_stamp(run_, *input, all_space, [&](const Box&) { return used; });
                run_.count(*input);
            });
            first += input->points;
        }
        renew_stamps(run_, [&](const Box&) { return used; });
        if (run_.report.failures.empty()) joined.commit();
    }

    Run& run_;
    std::vector<Cloud> clouds_;
    std::size_t room_;
    std::vector<double> joined_targets_;
    PointView targets_;
    Answers answers_;
};

}  // namespace

bool run_whole(Run& run) {
    Whole whole(run);
    if (!whole.read() || !whole.compute()) return false;
    whole.write();
    return true;
}

}  // namespace pointcl::survey
