#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/layers.hpp"

namespace pointcl {
namespace {

using nn::in_quotes;

constexpr std::size_t max_window = 1 << 24;

std::string_view trimmed(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    while (text.ends_with(' ')) text.remove_suffix(1);
    return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(trimmed(text.substr(start, end - start)));
        start = end + 1;
    }
    return parts;
}

std::size_t parse_count(std::string_view text, std::string_view what, std::size_t most) {
    std::size_t count = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (error != std::errc{} || rest != text.data() + text.size() || count < 1 || count > most)
        fail(ErrorCode::invalid_argument, "approximations: {} must be from 1 to {}, not {}", what, most,
             in_quotes(text));
    return count;
}

/// Twice the layer's largest k.
std::size_t default_window(const Model& model, std::size_t layer) {
    const auto& layers = detail::Access::impl(model)->layers;
    if (const auto* dgcnn = std::get_if<nn::DgcnnLayers>(&layers)) return 2 * std::size_t(dgcnn->k);
    const auto& scales = std::get<nn::PointNet2Layers>(layers).levels[layer].scales;
    return 2 * std::size_t(std::ranges::max_element(scales, {}, &nn::PointNet2Layers::Scale::k)->k);
}

/// EdgePC, sections 5.1.3 and 5.2.3.
std::vector<Approximation> papers_choice(const Model& model) {
    const ModelInfo& info = model.info();
    std::vector<Approximation> result(info.layers);
    result[0] = {.window = default_window(model, 0), .sorted = true};
    if (info.architecture == "dgcnn") {
        for (std::size_t i = 1; i < result.size(); ++i) result[i] = {.reuse = i % 2 == 1, .sorted = true};
    } else {
        result[0].morton_sampling = true;
        result[0].morton_upsampling = info.task != Task::classification;
    }
    return result;
}

void apply_word(std::string_view word, std::size_t usual_window, Approximation& layer) {
    if (word == "sample") {
        layer.morton_sampling = true;
    } else if (word == "upsample") {
        layer.morton_upsampling = true;
    } else if (word == "window") {
        layer.window = usual_window;
    } else if (word.starts_with("window=")) {
        layer.window = parse_count(word.substr(word.find('=') + 1), "a window", max_window);
    } else if (word == "shifted") {
        layer.shifted = true;
    } else if (word == "reuse") {
        layer.reuse = true;
    } else if (word == "sorted") {
        layer.sorted = true;
    } else if (word != "exact") {
        fail(ErrorCode::invalid_argument,
             "approximations: {} is none of sample, upsample, window, window=W, shifted, reuse, sorted and "
             "exact",
             in_quotes(word));
    }
}

/// Why it cannot apply, or null.
const char* objection(const ModelInfo& info, std::size_t layer, const Approximation& wanted) {
    if (info.architecture == "dgcnn") {
        if (wanted.morton_sampling || wanted.morton_upsampling)
            return "DGCNN does not sample, so it takes neither sample nor upsample";
        if (wanted.reuse && layer == 0) return "the first stage has no graph to reuse";
        if (wanted.reuse && wanted.window) return "reuse leaves no search for a window";
    } else {
        if (wanted.reuse) return "reuse is only for DGCNN";
        if (wanted.morton_upsampling && info.task == Task::classification)
            return "a classifier does not upsample";
        if (wanted.morton_upsampling && !wanted.morton_sampling) return "upsample needs sample";
    }
    if (wanted.shifted && !wanted.window) return "shifted needs a window";
    return nullptr;
}

}  // namespace

void nn::require_valid_approximations(const ModelInfo& info,
                                      const std::vector<Approximation>& approximations) {
    if (approximations.size() > info.layers)
        fail(ErrorCode::invalid_argument, "approximations: there are {}, and the model has {} layers",
             approximations.size(), info.layers);
    for (std::size_t i = 0; i < approximations.size(); ++i) {
        if (const char* reason = objection(info, i, approximations[i]))
            fail(ErrorCode::invalid_argument, "approximations: layer {}: {}", i + 1, reason);
        if (approximations[i].window > max_window)
            fail(ErrorCode::invalid_argument, "approximations: layer {}: a window must be at most {}, not {}",
                 i + 1, max_window, approximations[i].window);
    }
}

std::vector<Approximation> parse_approximations(const Model& model, std::string_view text) {
    text = trimmed(text);
    if (model.info().sparse && text != "exact")
        fail(ErrorCode::invalid_argument, "approximations: a sparse network takes none, not {}",
             in_quotes(text));
    if (text == "edgepc") return papers_choice(model);
    std::vector<Approximation> result(model.info().layers);
    if (text == "exact") return result;
    for (const std::string_view entry : split(text, ',')) {
        const std::vector<std::string_view> sides = split(entry, ':');
        if (sides.size() != 2)
            fail(ErrorCode::invalid_argument,
                 "approximations: expected exact, edgepc or a list such as 1:window=64+shifted,2:window, not "
                 "{}",
                 in_quotes(entry));
        const std::size_t layer = parse_count(sides[0], "a layer", result.size()) - 1;
        for (const std::string_view word : split(sides[1], '+'))
            apply_word(word, default_window(model, layer), result[layer]);
    }
    nn::require_valid_approximations(model.info(), result);
    return result;
}

}  // namespace pointcl
