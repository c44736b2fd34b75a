#pragma once

#include <pointcl/features.hpp>

#include "primitives/matrix.hpp"

namespace pointcl::nn {

/// Fills int32 [rows, k] indices, and distances unless that buffer is empty. The offsets are complete.
void find_nearest_rows(Runtime& runtime, const Matrix& features, const FeatureKnnOptions& options,
                       const Buffer& indices, const Buffer& distances);

struct BlendOptions {
    bool adds = false;  ///< To what `out` holds.
    float negative_slope = 1;
};

/// interpolate(), into a matrix.
void blend(Runtime& runtime, const Matrix& features, const Neighbors& neighbors, const Matrix& out,
           const BlendOptions& options = {});

}  // namespace pointcl::nn
