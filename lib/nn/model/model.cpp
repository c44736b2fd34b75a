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

Recognised recognise(Safetensors& file, const Metadata& metadata) {
    const auto read = [&](const auto& reader, const std::string& prefix) {
        Checkpoint checkpoint(file, prefix, metadata.batch_norm_eps);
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

}  // namespace
}  // namespace nn

Model::Model(const std::filesystem::path& file) {
    try {
        nn::Safetensors tensors(file);
        const nn::Metadata metadata = nn::parse_metadata(tensors.metadata());
        nn::Recognised network = nn::recognise(tensors, metadata);
        const auto impl = std::make_shared<Impl>();
        impl->info = nn::describe(network, metadata);
        std::visit([&](auto& layers) { impl->layers = std::move(layers); }, network.layers);
        impl_ = impl;
        if (metadata.approximations)
            impl->info.approximations = parse_approximations(*this, *metadata.approximations);
    } catch (const Error& error) {
        // What would be a caller's mistake is here the file's.
        const ErrorCode code =
            error.code() == ErrorCode::invalid_argument ? ErrorCode::invalid_data : error.code();
        fail(code, "{}: {}", file.string(), error.what());
    }
}

const ModelInfo& Model::info() const {
    return impl_->info;
}

}  // namespace pointcl
