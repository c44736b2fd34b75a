// The job that feeds an array to a network as it is.

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "pipelines/infer/common.hpp"

namespace pointcl::survey {
namespace {

void require_npy_file(const Path& path, const std::string& format) {
    const std::string extension = io::lower_case(format.empty() ? path.extension().string() : "." + format);
    if (extension != ".npy" && !extension.empty())
        fail(ErrorCode::invalid_argument, "{}: raw inference reads and writes only .npy", path.string());
}

Array read_input(Run& run, const ModelInfo& model) {
    io::ReadOptions options = run.read_options(false);
    options.memory_limit = std::max<std::size_t>(run.memory.whole_bytes(), 1);
    const auto [shape, values] =
        run.monitor.timed("read", [&] { return io::read_npy(run.inputs.front().path, options); });
    const std::size_t channels = model.input_channels;
    if (shape.size() < 2 || shape.size() > 3 || shape.back() != channels) {
        const bool is_transposed = shape.size() >= 2 && shape[shape.size() - 2] == channels;
        refuse_input(run, fmt::format("the network takes [N, {0}] or [B, N, {0}], and the array is {1}{2}",
                                      channels, shape, is_transposed ? "; the channels must come last" : ""));
    }
    run.report.points = run.report.valid_points = values.size() / channels;
    return Array::upload(run.contexts().front(), values, shape);
}

Array output_for(const Run& run, const Network& network, const Array& input, const InferOptions& options) {
    try {
        return pointcl::infer(network, input, options);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_argument) throw;
        refuse_input(run, error.what());
    }
}

}  // namespace

Report infer_raw(const Job& job, const Model& model, const InferJobOptions& options) {
    for (const Path& path : job.inputs) require_npy_file(path, job.read.format);
    for (const Path& path : job.outputs) require_npy_file(path, job.write.format);
    const InferOptions category = with_category(model.info(), options.category);
    return run_inference(job, {.tables = std::vector<std::size_t>(job.outputs.size())}, [&](Run& run) {
        const Array input = read_input(run, model.info());
        const Network network(run.contexts().front(), model, options.network);
        const Array output = output_for(run, network, input, category);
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
