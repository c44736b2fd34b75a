#pragma once

#include <cstddef>
#include <memory>

namespace pointcl {

/// Page-aligned memory that returns to the system when freed. It asks for huge pages, because faulting in
/// small ones costs a CPU device about as much as sorting them.
std::shared_ptr<std::byte> allocate_host_memory(std::size_t bytes);

}  // namespace pointcl
