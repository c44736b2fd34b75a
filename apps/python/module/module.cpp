#include "module.hpp"

#include "calls.hpp"

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own
    using namespace pointcl::python;
    // Objects that a daemon thread or a traceback still holds at exit are no fault of the user's.
    nb::set_leak_warnings(false);
    module.attr("version") = POINTCL_VERSION;
    translate_errors();
    stop_calls_at_exit();
    bind_devices(module);
    bind_files(module);
    bind_search(module);
    bind_kdtree(module);
    bind_sampling(module);
    bind_sdf(module);
    bind_sparse(module);
    bind_networks(module);
    bind_survey(module);
}
