#include <pointcl/infer_job.hpp>

#include "core/embedded_model.hpp"

namespace pointcl::survey {

Model airborne_model() {
    return Model::from_bytes({pointcl_embedded_begin, pointcl_embedded_end});
}

}  // namespace pointcl::survey
