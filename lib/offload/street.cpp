#include <pointcl/offload.hpp>

#include "core/embedded_model.hpp"

namespace pointcl::offload {

Model street_model() {
    return Model::from_bytes({pointcl_embedded_begin, pointcl_embedded_end});
}

}  // namespace pointcl::offload
