#include "pipelines/infer/common.hpp"

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "io/file_name.hpp"
#include "io/lower_case.hpp"
#include "survey/job/hold.hpp"

namespace pointcl::survey {
namespace {

constexpr double device_share = 0.4;

std::string about_input(const Input& input, const std::string& text) {
    return io::FileName(input.path, io::Access::read).before(text);
}

}  // namespace

Columns label_columns() {
    return {{.name = "confidence", .description = "Probability of the prediction"},
            {.name = "prediction", .type = DataType::int32, .description = "Predicted class"}};
}

void require_own_name(const Job& job, const Columns& columns) {
    if (std::ranges::count(columns.begin(), columns.end() - 1, job.field, &Field::name) > 0)
        fail(ErrorCode::invalid_argument, "infer: another result has the name '{}'", job.field);
}

InferOptions with_category(const ModelInfo& model, const std::string& category) {
    if (model.categories.empty()) {
        if (category.empty()) return {};
        fail(ErrorCode::invalid_argument, "infer: the model is no part segmenter, so it takes no category");
    }
    std::vector<std::string> names;
    names.reserve(model.categories.size());
    for (const Category& known : model.categories) names.push_back(known.name);
    if (category.empty() && names.size() == 1) return {{0}};
    const auto named = std::ranges::find(names, io::lower_case(category), io::lower_case);
    if (named != names.end()) return {{static_cast<int>(named - names.begin())}};
    for (int number = 0; number < std::ssize(names); ++number) {
        if (category == std::to_string(number)) return {{number}};
    }
    fail(ErrorCode::invalid_argument, "infer: {}; give a number from 0 to {}, or one of {}",
         category.empty() ? "a part segmenter needs the shape's category"
                          : fmt::format("the model has no category '{}'", category),
         names.size() - 1, fmt::join(names, ", "));
}

Report run_inference(const Job& job, Operation operation, const std::function<void(Run&)>& work) {
    if (job.inputs.size() != 1 || !job.out_dir.empty() || !job.only.empty())
        fail(ErrorCode::invalid_argument,
             "infer: the job must have one input, and no folder for outputs; only a sparse segmenter takes a "
             "survey");
    operation.description = "inference";
    operation.device_share = device_share;
    return run_untiled(job, std::move(operation), [&](Run& run) {
        try {
            work(run);
        } catch (const Error& error) {
            // The context knows only its own budget.
            const bool names_budget = std::string_view(error.what()).find("budget") != std::string_view::npos;
            if (error.code() != ErrorCode::out_of_memory || job.memory_limit == 0 || !names_budget) throw;
            fail(error.code(), "{}; the budget is {:.0f} % of the memory limit", error.what(),
                 100 * device_share);
        }
    });
}

void refuse_input(const Run& run, const std::string& reason) {
    refuse_input(run.inputs.front(), reason);
}

void refuse_input(const Input& input, const std::string& reason) {
    throw BadInput(Error(ErrorCode::invalid_data, about_input(input, reason)));
}

void warn_of_input(Run& run, const std::string& message) {
    run.monitor.warn()(about_input(run.inputs.front(), message));
}

}  // namespace pointcl::survey
