#include "nn/graph/graph.hpp"

#include "core/fail.hpp"
#include "nn/model/layers.hpp"

namespace pointcl::nn {

const SparseGraph& graph_of(const Model& model, std::string_view operation) {
    const auto* graph = std::get_if<SparseGraph>(&detail::Access::impl(model)->layers);
    if (!graph) {
        fail(ErrorCode::invalid_argument, "{}: this needs a sparse network, and the model is a {}", operation,
             model.info().architecture);
    }
    return *graph;
}

Model sparse_model(ModelInfo info, SparseGraph graph) {
    using Impl = detail::Access::Impl<Model>;
    return detail::Access::wrap<Model>(std::make_shared<const Impl>(Impl{std::move(info), std::move(graph)}));
}

Model with_graph(const Model& model, SparseGraph graph) {
    return sparse_model(model.info(), std::move(graph));
}

}  // namespace pointcl::nn
