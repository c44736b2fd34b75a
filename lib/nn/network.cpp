#include <algorithm>

#include <fmt/ranges.h>

#include <pointcl/network.hpp>

#include "core/fail.hpp"
#include "nn/pass.hpp"
#include "nn/run/in_passes.hpp"
#include "nn/run/rows.hpp"
#include "nn/run/sparse_network.hpp"
#include "runtime/array.hpp"

namespace pointcl {

struct Network::Impl {
    Context context;
    ModelInfo info;
    std::variant<nn::Forward, nn::SparseNetwork> layers;
};

const nn::SparseNetwork& nn::sparse_of(const Network& network, std::string_view operation) {
    const auto& parts = *detail::Access::impl(network);
    const auto* sparse = std::get_if<SparseNetwork>(&parts.layers);
    if (!sparse) {
        fail(ErrorCode::invalid_argument, "{}: sites are for a sparse network, and this is a {}", operation,
             parts.info.architecture);
    }
    return *sparse;
}

namespace {

const nn::SparseNetwork& sparse_of(const Network& network, const InferOptions& options,
                                   std::string_view operation) {
    const nn::SparseNetwork& sparse = nn::sparse_of(network, operation);
    if (!options.categories.empty())
        fail(ErrorCode::invalid_argument, "{}: this model takes no category", operation);
    return sparse;
}

void require_input_shape(const ModelInfo& info, const Array& input) {
    const Shape& shape = input.shape();
    if (input.type() != DataType::float32 || shape.size() < 2 || shape.size() > 3 ||
        shape.back() != info.input_channels) {
        fail(ErrorCode::invalid_argument,
             "infer: the network takes float32 [N, {0}] or [B, N, {0}], not {1} {2}", info.input_channels,
             name_of(input.type()), shape);
    }
    require_int32_rows(input.size() / shape.back(), "infer");
}

/// [clouds, categories], which is empty unless the model is a part segmenter.
std::vector<float> one_hot(const ModelInfo& info, const std::vector<int>& categories, std::size_t clouds) {
    const std::size_t count = info.categories.size();
    if (count == 0) {
        if (!categories.empty()) fail(ErrorCode::invalid_argument, "infer: this model takes no category");
        return {};
    }
    if (categories.size() != 1 && categories.size() != clouds) {
        fail(ErrorCode::invalid_argument,
             "infer: a part segmenter needs one category, or one for each of the {} clouds, and got {}",
             clouds, categories.size());
    }
    std::vector<float> rows(clouds * count);
    for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
        const int category = categories[cloud % categories.size()];
        if (category < 0 || std::cmp_greater_equal(category, count)) {
            fail(ErrorCode::invalid_argument, "infer: the category must be from 0 to {}, not {}", count - 1,
                 category);
        }
        rows[cloud * count + static_cast<std::size_t>(category)] = 1;
    }
    return rows;
}

/// A CPU is fastest on what its caches hold, as long as each core has a cloud to sample.
std::size_t clouds_in_a_pass(const Runtime& runtime, std::size_t points) {
    if (runtime.tuning().lanes == 1) return divide_up(1 << 18, points);
    return std::max<std::size_t>(divide_up(1 << 13, points), runtime.device().compute_units());
}

void run_in_passes(const nn::Forward& forward, const nn::Pass& whole) {
    Runtime& runtime = runtime_of(whole.context);
    const std::size_t most = clouds_in_a_pass(runtime, whole.input.rows / whole.clouds);
    nn::in_passes(whole.clouds, most, [&](std::size_t first, std::size_t count) {
        const auto part = [&](const Matrix& matrix) {
            const std::size_t each = matrix.rows / whole.clouds;
            return matrix.row_range(first * each, count * each);
        };
        runtime.step(static_cast<double>(first) / static_cast<double>(whole.clouds), [&] {
            forward({whole.context, count, part(whole.input), part(whole.categories), part(whole.output)});
        });
    });
    runtime.report(1);
}

}  // namespace

Network::Network(const Context& context, const Model& model, const NetworkOptions& options) {
    const ModelInfo& info = model.info();
    nn::ForwardOptions forward{info, options.approximations.value_or(info.approximations), options.method};
    nn::require_valid_approximations(info, forward.approximations);
    forward.approximations.resize(info.layers);
    Runtime& runtime = runtime_of(context);
    const nn::Loader loader{runtime, choose_backend(runtime, options.backend)};
    impl_ = runtime.stage("upload", [&] {
        const auto load = [&]<class Layers>(const Layers& layers) -> decltype(Impl::layers) {
            if constexpr (std::is_same_v<Layers, nn::SparseGraph>)
                return nn::SparseNetwork(context, model, options);
            else
                return nn::load(loader, layers, forward);
        };
        return std::make_shared<const Impl>(context, info,
                                            std::visit(load, detail::Access::impl(model)->layers));
    });
}

Array infer(const Network& network, const Array& input, const InferOptions& options) {
    const auto& parts = *detail::Access::impl(network);
    const ModelInfo& info = parts.info;
    if (info.sparse)
        fail(ErrorCode::invalid_argument, "infer: a sparse network takes sites with their features");
    require_same_context(parts.context, context_of(input), "infer");
    require_input_shape(info, input);

    Shape shape = input.shape();
    const std::size_t clouds = shape.size() == 3 ? shape.front() : 1;
    shape.back() = info.classes.size();
    if (info.task == Task::classification) {
        if (clouds > 0 && input.size() == 0) {
            fail(ErrorCode::invalid_argument, "infer: a cloud without points cannot be classified");
        }
        shape.erase(shape.end() - 2);
    }
    const std::vector<float> categories = one_hot(info, options.categories, clouds);

    Runtime& runtime = runtime_of(parts.context);
    return runtime.stage("infer", [&] {
        const Buffer buffer = runtime.allocate(byte_size(DataType::float32, shape));
        Array output = make_array({parts.context, DataType::float32, shape, buffer});
        if (output.size() == 0) return output;
        const nn::Pass whole{parts.context, clouds, matrix_of(input),
                             dense_matrix(runtime.upload(categories), clouds, info.categories.size()),
                             matrix_of(output)};
        nn::require_finite(runtime, whole.input, "infer");
        run_in_passes(std::get<nn::Forward>(parts.layers), whole);
        return output;
    });
}

Array infer(const Network& network, const Sites& sites, const Array& features, const InferOptions& options) {
    return sparse_of(network, options, "infer").infer(sites, features, options.seed);
}

std::vector<LayerSummary> summarize(const Network& network, const Sites& sites, const InferOptions& options) {
    return nn::summarize(sparse_of(network, options, "summarize").setup(), sites, options.seed);
}

}  // namespace pointcl
