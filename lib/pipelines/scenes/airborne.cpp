#include <pointcl/infer_job.hpp>

// The assembler takes the file in, so that no program has to find it.
asm(R"(
    .pushsection .rodata
    .hidden pointcl_airborne_begin, pointcl_airborne_end
pointcl_airborne_begin:
    .incbin ")" POINTCL_AIRBORNE_MODEL R"("
pointcl_airborne_end:
    .popsection
)");

extern "C" [[gnu::visibility("hidden")]] const char pointcl_airborne_begin[];
extern "C" [[gnu::visibility("hidden")]] const char pointcl_airborne_end[];

namespace pointcl::survey {

Model airborne_model() {
    return Model::from_bytes({pointcl_airborne_begin, pointcl_airborne_end});
}

}  // namespace pointcl::survey
