#include <pointcl/context.hpp>

#include "runtime/runtime.hpp"

namespace pointcl {

Context::Context() : Context(ContextOptions{}) {}

Context::Context(const ContextOptions& options) : Context(find_device(), options) {}

Context::Context(const Device& device, const ContextOptions& options)
    : impl_(std::make_shared<Impl>(device, options)) {}

Device Context::device() const {
    return impl_->device();
}
std::vector<StageTime> Context::timings() const {
    return impl_->timings();
}
std::size_t Context::peak_memory() const {
    return impl_->peak_memory();
}

}  // namespace pointcl
