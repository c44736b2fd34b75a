#include "spatial/reach.hpp"

#include "spatial/index.hpp"

namespace pointcl::detail {

Index recording_reach(const Index& index) {
    IndexParts parts = parts_of(index);
    parts.reach = std::make_shared<Buffer>();
    return Access::wrap<Index>(std::make_shared<const IndexParts>(std::move(parts)));
}

std::vector<float> recorded_reach(const Index& index) {
    const IndexParts& parts = parts_of(index);
    Runtime& runtime = runtime_of(parts.context);
    return runtime.stage("download", [&] {
        return runtime.download<float>(*parts.reach, parts.reach->bytes() / sizeof(float));
    });
}

}  // namespace pointcl::detail
