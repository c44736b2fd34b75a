#pragma once

#include <pointcl/model.hpp>

#include "nn/model/value.hpp"

/// What a layer description says beside its layers, in both directions. See docs/sparse-models.md.
namespace pointcl::nn {

/// The classes, and the task, are left to the caller.
ModelInfo read_sparse_info(const Value& description);
Json write_sparse_info(const ModelInfo& info);

/// One number for all axes, or one for each.
Json write_per_axis(const PerAxis& values);

/// Throws for whatever a model file cannot hold, so that no training ends in a file that does not load.
void require_savable(const ModelInfo& info);

}  // namespace pointcl::nn
