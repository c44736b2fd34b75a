#include "devices.hpp"

#include <map>

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace pointcl::python {
namespace {

std::string selector_of(nb::handle device) {
    if (device.is_none()) return {};
    if (!nb::isinstance<nb::str>(device) && !nb::isinstance<nb::int_>(device)) {
        refuse("device must be a name or a position in devices(), not {}", nb::repr(device).c_str());
    }
    return nb::str(device).c_str();
}

Context open_context(const std::string& selector, std::size_t memory_budget) {
    // Each call runs on a thread of its own, and that is where the context reports.
    const auto progress = [](std::string_view stage, double done) {
        return until_interrupted()(stage, done);
    };
    return released([&] {
        return Context(find_device(selector), {.memory_budget = memory_budget, .progress = progress});
    });
}

std::map<std::string, double> seconds_by_stage(const Context& context) {
    std::map<std::string, double> seconds;
    for (const StageTime& time : released([&] { return context.timings(); })) {
        seconds[time.stage] = time.seconds;
    }
    return seconds;
}

}  // namespace

Context context_for(nb::handle device) {
    if (nb::isinstance<Context>(device)) return nb::cast<Context>(device);
    // The GIL guards it. It is never destroyed, since a driver may have shut down before it.
    static auto& shared = *new std::map<std::string, Context>;
    const std::string selector = selector_of(device);
    if (!shared.contains(selector)) shared.emplace(selector, open_context(selector, 0));
    return shared.at(selector);
}

void bind_devices(nb::module_& module) {
    nb::class_<Device>(module, "Device", "An OpenCL device, as devices() lists it.")
        .def_prop_ro("name", &Device::name)
        .def_prop_ro("vendor", &Device::vendor)
        .def_prop_ro("platform", &Device::platform)
        .def_prop_ro("driver_version", &Device::driver_version)
        .def_prop_ro(
            "kind", [](const Device& device) { return name_of(device.kind()); }, "'gpu', 'cpu' or 'other'.")
        .def_prop_ro("compute_units", &Device::compute_units)
        .def_prop_ro("memory", &Device::memory, "In bytes.")
        .def("__repr__", [](const Device& device) {
            return readable(fmt::format("<Device {} ({})>", device.name(), name_of(device.kind())));
        });

    module.def(
        "devices", [] { return released([] { return devices(); }); },
        "Every usable device, best first. A position in this list selects its device.");

    nb::class_<Context>(module, "Context",
                        "A device with compiled kernels and memory of its own. Pass it as `device`.")
        .def(
            "__init__",
            [](Context* self, const Hinted<"str | int">& device, std::size_t memory_budget) {
                new (self) Context(open_context(selector_of(device), memory_budget));
            },
            device_argument(), nb::kw_only(), "memory_budget"_a = 0,
            "`device` is 'gpu', 'cpu', 'pocl', a position in devices() or part of a name; by default\n"
            "POINTCL_DEVICE, or the best. The budget is in bytes; 0 means 90 % of the device's memory.")
        .def_prop_ro("device", &Context::device)
        .def_prop_ro("timings", seconds_by_stage, "The seconds spent in each stage so far.")
        .def_prop_ro("peak_memory", &Context::peak_memory, "The most bytes that it has held at once.");
}

}  // namespace pointcl::python
