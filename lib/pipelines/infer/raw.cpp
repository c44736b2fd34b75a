// The job that feeds an array to a network as it is.

#include <cmath>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {
namespace {

void require_npy_file(const Path& path, const std::string& format) {
    const std::string extension = io::extension_of(path, format);
    if (extension != ".npy" && !extension.empty())
        fail(ErrorCode::invalid_argument, "{}: raw inference reads and writes only .npy", path.string());
}

Array dense_output(Run& run, const ModelInfo& model, const Network& network, const Shape& shape,
                   const std::vector<float>& values, const InferOptions& options) {
    const std::size_t channels = model.input_channels;
    if (shape.size() < 2 || shape.size() > 3 || shape.back() != channels) {
        const bool is_transposed = shape.size() >= 2 && shape[shape.size() - 2] == channels;
        refuse_input(run, fmt::format("the network takes [N, {0}] or [B, N, {0}], and the array is {1}{2}",
                                      channels, shape, is_transposed ? "; the channels must come last" : ""));
    }
    return pointcl::infer(network, Array::upload(run.contexts().front(), values, shape), options);
}

Array sparse_output(Run& run, const ModelInfo& model, const Network& network, const Shape& shape,
                    const std::vector<float>& values) {
    const std::size_t dimensions = model.sparse->grid.dimensions, channels = model.input_channels;
    if (shape.size() != 2 || shape[1] != dimensions + channels) {
        refuse_input(run, fmt::format("the network takes [N, {}], a site's {} coordinates and then its {} "
                                      "features, and the array is {}",
                                      dimensions + channels, dimensions, channels, shape));
    }
    std::vector<std::int32_t> coordinates;
    std::vector<float> features;
    for (std::size_t i = 0; i < values.size(); ++i) {
        constexpr float exact_below = 0x1p24F;
        if (i % shape[1] >= dimensions) {
            features.push_back(values[i]);
        } else if (std::abs(values[i]) < exact_below && values[i] == std::floor(values[i])) {
            coordinates.push_back(static_cast<std::int32_t>(values[i]));
        } else {
            refuse_input(run, fmt::format("row {} has the coordinate {}, which is no whole number under 2^24",
                                          i / shape[1], values[i]));
        }
    }
    const Context& context = run.contexts().front();
    const Sites sites(Array::upload(context, coordinates, {shape[0], dimensions}), model.sparse->grid);
    return pointcl::infer(network, sites, Array::upload(context, features, {shape[0], channels}));
}

Array output_of(Run& run, const Model& model, const NetworkOptions& network_options,
                const InferOptions& options) {
    io::ReadOptions reading = run.read_options(false);
    // A sparse network's array is copied once more, in two parts.
    reading.memory_limit = std::max<std::size_t>(run.memory.whole_bytes() / (model.info().sparse ? 3 : 1), 1);
    const auto [shape, values] =
        run.monitor.timed("read", [&] { return io::read_npy(run.inputs.front().path, reading); });
    const Network network(run.contexts().front(), model, network_options);
    try {
        Array output = model.info().sparse ? sparse_output(run, model.info(), network, shape, values)
                                           : dense_output(run, model.info(), network, shape, values, options);
        run.report.points = run.report.valid_points = values.size() / shape.back();
        return output;
    } catch (const Error& error) {
        const bool is_about_sites =
            error.code() == ErrorCode::invalid_data && !dynamic_cast<const BadInput*>(&error);
        if (error.code() != ErrorCode::invalid_argument && !is_about_sites) throw;
        refuse_input(run, error.what());
    }
}

}  // namespace

Report infer_raw(const Job& job, const Model& model, const InferJobOptions& options) {
    for (const Path& path : job.inputs) require_npy_file(path, job.read.format);
    for (const Path& path : job.outputs) require_npy_file(path, job.write.format);
    const InferOptions category = with_category(model.info(), options.category);
    return run_inference(job, {.tables = std::vector<std::size_t>(job.outputs.size())}, [&](Run& run) {
        const Array output = output_of(run, model, options.network, category);
        const std::vector<float> values = output.download<float>();
        for (const Path& path : job.outputs) {
            run.monitor.timed("write", [&] {
                io::OutputFile file(path);
                io::write_npy_header(file, DataType::float32, output.shape());
                file.append(std::as_bytes(std::span(values)));
                file.commit();
            });
            run.report.outputs.push_back(path);
        }
    });
}

}  // namespace pointcl::survey
