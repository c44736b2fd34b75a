#pragma once

#include "sdf/sweep.hpp"

namespace pointcl::sdf {

inline bool is_vertex_method(SdfMethod method) {
    return method == SdfMethod::vertex_naive || method == SdfMethod::vertex_climb;
}

/// Never `automatic`. A rule rather than a trial run, so that tied triangles fall the same way each time.
SdfMethod choose_method(const Runtime& runtime, const Samples& samples, const Scene& scene,
                        const SdfOptions& options);

/// Uploads what the method needs of a mesh beyond its tree, unless that is there.
void prepare(Runtime& runtime, const Surface& surface, SdfMethod method);

/// Merges the object's distances into the results.
void measure(const Sweep& sweep, const SdfOptions& options);

/// Fills in the further results where the object is the nearest, once all are measured.
void describe(const Sweep& sweep, SdfSign sign, const Vector3& origin);

}  // namespace pointcl::sdf
