#pragma once

// A driver's threads do not survive a fork, so a child that calls it waits for ever.

namespace pointcl {

/// Comes before any use of OpenCL. Throws in the child of a process that had used it.
void require_own_driver();

/// In such a child, OpenCL objects are left alone instead of released.
bool has_inherited_driver() noexcept;

}  // namespace pointcl
