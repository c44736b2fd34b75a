#include "pipelines/shapes/sample.hpp"

#include "io/extension.hpp"
#include "io/file_name.hpp"

namespace pointcl::survey {

std::string SampleFile::format() const {
    return io::extension_of(path(), run.job.read.format).erase(0, 1);
}

io::ReadOptions SampleFile::read_options() const {
    return run.read_options(rows && run.needs_fields());
}

Cloud SampleFile::read_points(const io::ReadOptions& options) const {
    Cloud cloud;
    Batches batches(input, options);
    constexpr std::size_t step = 1 << 16, copies = 3;
    while (batches.add_to(cloud, step) == step) {
        run.memory.require_whole(path().string(),
                                 static_cast<double>(copies * cloud.size() * point_bytes(cloud)));
    }
    return cloud;
}

void SampleFile::refuse(const std::string& reason) const {
    throw Error(ErrorCode::invalid_data, io::FileName(path(), io::Access::read).before(reason));
}

void SampleFile::warn(const std::string& message) const {
    run.monitor.warn()(io::FileName(path(), io::Access::read).before(message));
}

Sample read_sample(const SampleFile& file, const ModelInfo& model, const Axes& axes) {
    if (model.sparse->source == SparseSource::frames) return read_changes(file, model);
    if (model.sparse->source == SparseSource::strokes) return read_drawing(file);
    return read_shape(file, model.sparse->scale, axes);
}

}  // namespace pointcl::survey
