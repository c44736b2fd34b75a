#pragma once

#include <pointcl/context.hpp>

#include "hints.hpp"

namespace pointcl::python {

using Where = Hinted<"Context | str | int">;

/// A Context as it is, or the one that all calls with this selector share.
Context context_for(nb::handle device);

inline auto device_argument() {
    return "device"_a.none() = nb::none();
}

/// Something on a device, with the context that its later operands must be uploaded to.
template <class Thing>
struct Resident {
    Context context;
    Thing thing;
};

}  // namespace pointcl::python
