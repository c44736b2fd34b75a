#pragma once

// Each file adds its part to the extension module pointcl._core.

#include <nanobind/nanobind.h>

namespace pointcl::python {

namespace nb = nanobind;
using namespace nb::literals;

void bind_devices(nb::module_& module);
void bind_files(nb::module_& module);
void bind_search(nb::module_& module);
void bind_kdtree(nb::module_& module);
void bind_sampling(nb::module_& module);
void bind_sdf(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_survey(nb::module_& module);

}  // namespace pointcl::python
