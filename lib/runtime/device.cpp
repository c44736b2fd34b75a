#include <pointcl/device.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <tuple>

#include "core/fail.hpp"
#include "runtime/access.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/opencl.hpp"

namespace pointcl {
namespace {

using detail::Access;

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return result;
}

bool runs_our_kernels(const cl::Device& device) {
    const std::string language = info_of<CL_DEVICE_OPENCL_C_VERSION>(device);
    return info_of<CL_DEVICE_AVAILABLE>(device) && info_of<CL_DEVICE_COMPILER_AVAILABLE>(device) &&
           !language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1");
}

/// Real devices before emulators, GPUs before CPUs, cards before integrated GPUs.
auto rank(const Device& device) {
    const auto& impl = *Access::impl(device);
    return std::tuple(impl.quirks.emulator, impl.kind, impl.shares_host_memory);
}

bool matches(const Device& device, std::size_t position, const std::string& selector) {
    if (selector == "gpu" || selector == "cpu") return name_of(device.kind()) == selector;
    if (selector == "pocl") return device.platform() == "Portable Computing Language";
    // Longer numbers are names, such as 4090.
    if (selector.size() <= 2 && selector.find_first_not_of("0123456789") == std::string::npos) {
        return std::stoul(selector) == position;
    }
    return lower_case(device.name() + '\n' + device.vendor() + '\n' + device.platform()).find(selector) !=
           std::string::npos;
}

}  // namespace

Device describe(const cl::Device& native) {
    const cl_device_type type = info_of<CL_DEVICE_TYPE>(native);
    const cl::Platform platform(info_of<CL_DEVICE_PLATFORM>(native));
    auto impl = std::make_shared<Access::Impl<Device>>();
    impl->native = native;
    impl->name = info_of<CL_DEVICE_NAME>(native);
    impl->vendor = info_of<CL_DEVICE_VENDOR>(native);
    impl->platform = info_of<CL_PLATFORM_NAME>(platform);
    impl->platform_version = info_of<CL_PLATFORM_VERSION>(platform);
    impl->driver_version = info_of<CL_DRIVER_VERSION>(native);
    if (type & CL_DEVICE_TYPE_CPU) impl->kind = DeviceKind::cpu;
    if (type & CL_DEVICE_TYPE_GPU) impl->kind = DeviceKind::gpu;
    impl->compute_units = std::max(1U, info_of<CL_DEVICE_MAX_COMPUTE_UNITS>(native));
    impl->memory = info_of<CL_DEVICE_GLOBAL_MEM_SIZE>(native);
    impl->local_memory = info_of<CL_DEVICE_LOCAL_MEM_SIZE>(native);
    impl->largest_buffer = info_of<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(native);
    impl->largest_group = info_of<CL_DEVICE_MAX_WORK_ITEM_SIZES>(native).at(0);
    cl_bool unified = CL_FALSE;
    check(native.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified), "answer a query");
    impl->shares_host_memory = unified;
    impl->quirks = quirks_of(impl->platform, impl->name);
    return Access::wrap<Device>(std::move(impl));
}

const std::string& Device::name() const {
    return impl_->name;
}
const std::string& Device::vendor() const {
    return impl_->vendor;
}
const std::string& Device::platform() const {
    return impl_->platform;
}
const std::string& Device::driver_version() const {
    return impl_->driver_version;
}
DeviceKind Device::kind() const {
    return impl_->kind;
}
unsigned Device::compute_units() const {
    return impl_->compute_units;
}
std::uint64_t Device::memory() const {
    return impl_->memory;
}

std::string_view name_of(DeviceKind kind) {
    if (kind == DeviceKind::other) return "other";
    return kind == DeviceKind::gpu ? "gpu" : "cpu";
}

std::vector<Device> devices() {
    require_own_driver();
    // Some drivers report no device to a second thread while the first still starts them.
    static std::mutex starting;
    const std::scoped_lock lock(starting);

    // A driver that fails here has no usable device; the others may.
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<Device> found;
    std::exception_ptr failure;
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> natives;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &natives);
        for (const cl::Device& native : natives) {
            try {
                if (runs_our_kernels(native)) found.push_back(describe(native));
            } catch (const Error&) {
                failure = std::current_exception();
            }
        }
    }
    if (found.empty() && failure) std::rethrow_exception(failure);
    if (found.empty()) {
        fail(ErrorCode::no_device,
             "no OpenCL 1.2 device was found. Install your GPU's OpenCL driver (on Debian: nvidia-opencl-icd "
             "or "
             "intel-opencl-icd; for AMD, ROCm), or pocl-opencl-icd to run on the CPU");
    }
    std::ranges::stable_sort(found, {}, rank);
    return found;
}

Device find_device(std::string_view selector) {
    if (const char* variable = std::getenv("POINTCL_DEVICE"); selector.empty() && variable)
        selector = variable;
    const std::vector<Device> all = devices();
    if (selector.empty()) return all.front();
    std::string listing;
    for (std::size_t position = 0; position < all.size(); ++position) {
        const Device& device = all[position];
        if (matches(device, position, lower_case(selector))) return device;
        listing += fmt::format("\n  {}: {} ({}, {})", position, device.name(), name_of(device.kind()),
                               device.platform());
    }
    fail(ErrorCode::no_device, "no OpenCL device matches '{}'. These exist:{}", selector, listing);
}

}  // namespace pointcl
