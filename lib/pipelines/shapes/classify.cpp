#include "pipelines/shapes/classify.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "pipelines/shapes/views.hpp"

namespace pointcl::survey {

void check_folds(std::size_t folds, std::string_view what) {
    constexpr std::size_t most = 1000;
    if (folds < 1 || folds > most)
        fail(ErrorCode::invalid_argument, "{} must be from 1 to {}, not {}", what, most, folds);
}

std::vector<double> look_at(const Context& context, const Network& network, const SparseInput& input,
                            const SharedSamples& samples, std::size_t fold) {
    const Voxels voxels =
        place(samples, std::vector(samples.size(), fold_view(input, fold)), input.grid)(context);
    const std::vector<float> logits =
        pointcl::infer(network, voxels.sites, voxels.features, {.seed = fold}).download<float>();
    std::vector<double> shares(logits.begin(), logits.end());
    const std::size_t classes = logits.size() / samples.size();
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const std::span<double> own = std::span(shares).subspan(i * classes, classes);
        const double best = std::ranges::max(own);
        double total = 0;
        for (double& share : own) total += share = std::exp(share - best);
        for (double& share : own) share /= total;
    }
    return shares;
}

Classified classify_input(Run& run, const Model& model, const NetworkOptions& network, const Axes& axes,
                          std::size_t votes) {
    check_folds(votes, "infer: the votes");
    const ModelInfo& info = model.info();
    const SparseInput& input = *info.sparse;
    const bool is_film = input.source == SparseSource::frames;
    const bool fits_a_shape = input.scale > 0 && input.grid.dimensions < 4 && info.input_channels == 1;
    if (input.source == SparseSource::scene || input.grid.size.empty() || !(is_film || fits_a_shape)) {
        fail(ErrorCode::invalid_argument,
             "infer: the classifier does not say how a file becomes its input; --raw takes sites and "
             "features");
    }
    if (is_film && run.needs_fields())
        fail(ErrorCode::invalid_argument, "infer: a film has no points, so its class can go to a .npy alone");
    if (input.source != SparseSource::shape && (axes.from != Axes{}.from || axes.sign != Axes{}.sign))
        fail(ErrorCode::invalid_argument, "infer: the axes of a drawing or a film cannot be turned");

    Input& file = run.inputs.front();
    Classified found{.probabilities = std::vector<double>(info.classes.size())};
    const SharedSamples samples{run.monitor.timed("read", [&] {
        return std::make_shared<const Sample>(read_sample({run, file, &found.cloud}, info, axes));
    })};
    file.layout = found.cloud.select({});
    file.points = found.cloud.size();
    file.extent.add(found.cloud.points());
    run.agree_on_units();

    const Context& context = run.contexts().front();
    const Network loaded(context, model, network);
    run.monitor.expect(votes, "inference");
    for (std::size_t fold = 0; fold < votes; ++fold) {
        const std::vector<double> shares = look_at(context, loaded, input, samples, fold);
        for (std::size_t i = 0; i < shares.size(); ++i)
            found.probabilities[i] += shares[i] / static_cast<double>(votes);
        run.monitor.advance(1);
    }
    run.monitor.expect(0, "write");
    return found;
}

}  // namespace pointcl::survey
