#include "pipelines/infer/plan.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {

Axes parse_axes(const std::string& text) {
    Axes axes;
    std::string letters;
    for (const char letter : io::lower_case(text)) {
        if (letter == '-' && letters.size() < 3) {
            axes.sign[letters.size()] = -1;
        } else if (letter != ',' && letter != ' ' && letter != '+') {
            letters += letter;
        }
    }
    if (!std::ranges::is_permutation(letters, std::string_view("xyz"))) {
        fail(ErrorCode::invalid_argument,
             "infer: the axes must be x, y and z in some order, such as x,-z,y, not '{}'", text);
    }
    for (std::size_t axis = 0; axis < 3; ++axis) axes.from[axis] = letters[axis] - 'x';
    return axes;
}

namespace {

template <class Number>
void require_range(const char* what, Number value, Number least, Number most) {
    if (!(value >= least && value <= most))
        fail(ErrorCode::invalid_argument, "infer: {} must be from {} to {}, not {}", what, least, most,
             value);
}

Preprocessing with_options(const ModelInfo& model, const InferJobOptions& options) {
    Preprocessing result = model.preprocessing;
    if (result.channels.empty()) {
        fail(ErrorCode::invalid_data,
             "infer: the model does not say what its {} input channels hold; name them in its metadata as "
             "preprocessing.channels, or feed it a raw array",
             model.input_channels);
    }
    if (options.points) {
        result.points = *options.points;
        require_range<std::size_t>("the points of a pass", result.points, 1, Preprocessing::max_points);
    }
    if (!options.block_size && !options.block_stride) return result;
    if (result.block_size == 0)
        fail(ErrorCode::invalid_argument, "infer: the model takes a whole shape, which has no blocks");
    const double overlap = result.block_size / result.block_stride;
    result.block_size = options.block_size.value_or(result.block_size);
    require_range("a block's size", result.block_size, 1e-6, 1e6);
    result.block_stride = options.block_stride.value_or(result.block_size / overlap);
    if (options.block_stride)
        require_range("the stride", result.block_stride, result.block_size / 16, result.block_size);
    return result;
}

}  // namespace

std::size_t votes_of(const InferJobOptions& options, std::size_t by_default) {
    const std::size_t votes = options.votes.value_or(by_default);
    require_range<std::size_t>("the votes", votes, 1, 1000);
    return votes;
}

InferPlan::InferPlan(const ModelInfo& model, const InferJobOptions& options)
    : Preprocessing(with_options(model, options)),
      classifies(model.task == pointcl::Task::classification),
      classes(model.classes.size()),
      votes(votes_of(options, 1)),
      max_passes(options.max_passes == 0U ? SIZE_MAX : options.max_passes.value_or(4)),
      axes(parse_axes(options.axes)),
      labels(classifies ? options.labels.value_or("") : options.labels),
      category(with_category(model, options.category)),
      candidates(classes) {
    std::iota(candidates.begin(), candidates.end(), 0);
    if (!category.categories.empty()) candidates = model.categories[category.categories.front()].parts;
}

bool InferPlan::takes(InputChannels wanted) const {
    return std::ranges::count(channels, wanted) > 0;
}

std::size_t InferPlan::passes_for(std::size_t count) const {
    return std::min((count + points - 1) / points, max_passes);
}

}  // namespace pointcl::survey
