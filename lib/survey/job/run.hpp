#pragma once

#include <deque>
#include <future>

#include "survey/job/input.hpp"
#include "survey/job/memory_plan.hpp"
#include "survey/job/monitor.hpp"
#include "survey/page/draft.hpp"

namespace pointcl::survey {

/// What all parts of a running job share.
class Run {
public:
    /// Refuses what cannot work, before anything long, and starts to open the devices.
    Run(const Job& given_job, const Operation& given_operation);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    const Job& job;
    const Operation& operation;
    const MemoryPlan memory;
    Monitor monitor;
    Scratch scratch;
    std::deque<Input> inputs;  ///< The job's, then the references.
    io::Units units;
    Report report;
    std::optional<PageDraft> page;  ///< If any output is one.

    [[nodiscard]] const std::vector<Context>& contexts() const { return contexts_.get(); }
    [[nodiscard]] io::ReadOptions read_options(bool with_fields);
    [[nodiscard]] io::WriteOptions write_options();

    /// Whether a point file or a page is written, which needs the inputs' fields.
    [[nodiscard]] bool needs_fields() const { return needs_fields_; }

    /// Whether a file of the out_dir takes its input's place.
    [[nodiscard]] bool replaces_inputs() const;

    /// The inputs that get results and have not failed.
    [[nodiscard]] std::vector<Input*> targets();

    /// Runs `work`. With an out_dir, BadInput goes into the report and gives false.
    bool tolerate(const std::function<void()>& work);
    /// The same for reading an input, which has then failed. One that has failed is left alone. A bad
    /// reference is always thrown.
    void attempt(Input& input, const std::function<void()>& work);
    [[nodiscard]] bool has_failures();

    /// Sets `units` from the inputs' layouts, which must agree.
    void agree_on_units();
    /// Throws BadInput if an input that has been read through is in degrees.
    void check_coordinates(const Input& input);

    /// Counts an input whose outputs have been written.
    void count(const Input& input);

    /// The CRS of the first input that has one.
    [[nodiscard]] Crs crs() const;

    /// Completes the report, and gives it away.
    Report finish();

private:
    void add_inputs();
    void plan_out_dir();
    std::vector<Context> open_devices();

    bool needs_fields_ = false;
    std::mutex mutex_;
    std::shared_future<std::vector<Context>> contexts_;
};

/// Copies the inputs that can be read only once to the scratch file. Their fields are kept if the
/// outputs need them, or on request.
void keep_streams(Run& run, bool with_fields = false);

Report run_job(const Job& job, const Operation& operation);

/// The fast way, in one index. Returns false, with nothing written, if the job does not fit, or is too
/// wide for one origin.
bool run_whole(Run& run);
void run_in_tiles(Run& run);

}  // namespace pointcl::survey
