#include <pointcl/model.hpp>

#include <initializer_list>
#include <optional>

#include "core/fail.hpp"
#include "nn/model/architectures.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl {
namespace nn {
namespace {

/// What stands before the network's own names, such as "module.": found by the starts of names that only its
/// first layer has.
std::optional<std::string> find_prefix(const Safetensors& file,
                                       std::initializer_list<std::string_view> marks) {
    std::optional<std::string> found;
    for (const auto& [name, entry] : file.tensors()) {
        for (const std::string_view mark : marks) {
            const std::size_t at = name.rfind(mark);
            if (at == std::string::npos || (at > 0 && name[at - 1] != '.')) continue;
            const std::string prefix = name.substr(0, at);
            if (prefix.ends_with("transform_net.")) continue;
            if (found && found != prefix)
                fail(ErrorCode::invalid_data, "the file holds two networks, under {} and {}; save just one",
                     in_quotes(*found), in_quotes(prefix));
            found = prefix;
        }
    }
    return found;
}

/// No tensor of a dense network has five axes, or MinkowskiEngine's name.
void refuse_undescribed_sparse(const Safetensors& file) {
    for (const auto& [name, entry] : file.tensors()) {
        if (entry.shape.size() >= 5 || name.ends_with(".kernel"))
            fail(ErrorCode::unsupported,
                 "tensor {} looks like a sparse convolution's. Tensors do not tell how such layers connect: "
                 "add a layer description to the file's metadata, as docs/sparse-models.md shows",
                 in_quotes(name));
    }
}

Recognised recognise(Safetensors& file, const Metadata& metadata) {
    const auto read = [&](const auto& reader, const std::string& prefix) {
        Checkpoint checkpoint(file, prefix, metadata.batch_norm_eps.value_or(default_batch_norm_eps));
        Recognised network = reader(checkpoint, metadata);
        checkpoint.require_all_used();
        return network;
    };
    if (const auto prefix = find_prefix(file, {"sa1.mlp_", "sa1.conv_blocks.", "sa1.bn_blocks."}))
        return read(read_pointnet2, *prefix);
    if (const auto prefix = find_prefix(file, {"conv1.0.weight", "conv1.1.running_", "conv2.0.weight"}))
        return read(read_dgcnn, *prefix);
    if (file.tensors().empty()) fail(ErrorCode::invalid_data, "the file holds no tensors");
    fail(ErrorCode::unsupported,
         "its {} tensors, such as {}, are no known network: PointNet++ has 'sa1.mlp_convs.0.weight' or "
         "'sa1.conv_blocks.0.0.weight', and DGCNN has 'conv1.0.weight'",
         file.tensors().size(), in_quotes(file.tensors().begin()->first));
}

Model read_model(Safetensors file) {
    const Metadata metadata = parse_metadata(file.metadata());
    if (metadata.sparse) return read_sparse(file, metadata);
    if (const auto prefix = find_prefix(file, {"UNet.Head.sequence."}))
        return read_smart_tree(file, *prefix, metadata);
    refuse_undescribed_sparse(file);

    Recognised network = recognise(file, metadata);
    const auto impl = std::make_shared<detail::Access::Impl<Model>>();
    impl->info = describe(network, metadata);
    std::visit([&](auto& layers) { impl->layers = std::move(layers); }, network.layers);
    Model model = detail::Access::wrap<Model>(impl);
    if (metadata.approximations)
        impl->info.approximations = parse_approximations(model, *metadata.approximations);
    return model;
}

/// Puts the file's name before errors.
template <class Action>
auto in_file(const std::string& name, const Action& action) {
    try {
        return action();
    } catch (const Error& error) {
        // What would be a caller's mistake is here the file's.
        const ErrorCode code =
            error.code() == ErrorCode::invalid_argument ? ErrorCode::invalid_data : error.code();
        fail(code, "{}: {}", name, error.what());
    }
}

}  // namespace

TrainingState read_training_state(const std::filesystem::path& file) {
    return in_file(file.string(), [&] {
        Safetensors tensors(file);
        if (!tensors.metadata().contains(training_key))
            fail(ErrorCode::invalid_data, "this is no checkpoint: it holds no state of a training");
        TrainingState state{.description = tensors.metadata().at(training_key)};
        Checkpoint checkpoint(tensors, std::string(training_prefix), default_batch_norm_eps);
        for (const auto& [name, entry] : tensors.tensors()) {
            if (!name.starts_with(training_prefix)) continue;
            const std::string key = name.substr(training_prefix.size());
            state.tensors[key] = checkpoint.floats(key, entry.shape);
        }
        return state;
    });
}

}  // namespace nn

Model::Model(const std::filesystem::path& file)
    : Model(nn::in_file(file.string(), [&] { return nn::read_model(nn::Safetensors(file)); })) {}

Model Model::from_bytes(std::string_view bytes) {
    return nn::in_file("Model::from_bytes",
                       [&] { return nn::read_model(nn::Safetensors(nn::Safetensors::Bytes{bytes})); });
}

const ModelInfo& Model::info() const {
    return impl_->info;
}

}  // namespace pointcl
