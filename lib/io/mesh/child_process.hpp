#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <pointcl/io.hpp>
#include <pointcl/mesh.hpp>

namespace pointcl::io::mesh {

/// Tells the child how many bytes of input it has found so far. Its allowance grows with them.
using AllowFor = std::function<void(std::uint64_t input_bytes)>;
using ChildJob = std::function<Mesh(const Warn& warn, const AllowFor& allow_for)>;

/// Runs `job` in a fork of this process, and passes on its mesh, warnings and Error. Assimp can crash, print,
/// loop or allocate without bound, and has one logger for the whole process; this keeps all of that from the
/// caller. A `memory_limit` of 0 leaves the memory in proportion to the input.
Mesh run_in_child(const ChildJob& job, std::size_t memory_limit, const Warn& warn);

}  // namespace pointcl::io::mesh
