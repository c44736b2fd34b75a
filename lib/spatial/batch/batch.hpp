#pragma once

#include <string_view>

#include <pointcl/batch.hpp>
#include <pointcl/knn.hpp>

#include "runtime/array.hpp"
#include "runtime/paced_launches.hpp"

/// What the operations on batches share.
namespace pointcl {

inline const Context& context_of(const Batch& batch) {
    return context_of(batch.points().xyz());
}

/// Throws unless the offsets ascend from 0 to `rows`. Without any, it returns those of one cloud.
Offsets checked_offsets(Offsets offsets, std::size_t rows, std::string_view operation);

std::size_t largest_cloud(const Batch& batch);

/// A batch's offsets as kernels take them. Clouds of one size need no buffer, which saves a transfer.
struct DeviceOffsets {
    Buffer offsets;
    std::size_t size = 0;
};

DeviceOffsets device_offsets(const Batch& batch);

/// What moves the queries to the batch's origin. Throws unless the two have the same context and clouds.
Float4 query_shift(const Batch& batch, const Batch& queries, std::string_view operation);

/// Throws unless `rows` is int32 [clouds, n] in the batch's context.
void require_rows_of(const Batch& batch, const Array& rows, std::string_view operation);

/// Throws unless int32 can number `count` samples of each cloud.
void require_int32_samples(const Batch& batch, std::size_t count, std::string_view operation);

/// Room for k neighbours of each query, and the result that shares it.
struct NeighborBuffers {
    NeighborBuffers(const Context& context, std::size_t queries, std::size_t k);

    Buffer indices;
    Buffer distances;
    Neighbors neighbors;
};

/// The pace of work-items that each measure up to `distances`. A network's layer takes one launch.
Pace pace_of(const Runtime& runtime, const Kernel& kernel, std::size_t distances);

}  // namespace pointcl
