#include "openblas_peer.hpp"

#include <dlfcn.h>
#include <strings.h>

#include <cstdlib>
#include <stdexcept>

#include <fmt/core.h>

namespace bench {
namespace {

/// OpenBLAS goes by the processor's model, and gives one that is newer than itself its slowest kernels.
void ask_for_widest_kernels() {
#ifdef __x86_64__
    const char* core = __builtin_cpu_supports("avx512vl") ? "SkylakeX"
                       : __builtin_cpu_supports("avx2")   ? "Haswell"
                                                          : nullptr;
    if (!core) return;
    const char* chosen = std::getenv("OPENBLAS_CORETYPE");
    if (chosen && strcasecmp(chosen, core) != 0)
        fmt::print(stderr, "OPENBLAS_CORETYPE={} may slow OpenBLAS; unset it to get the kernels for {}.\n",
                   chosen, core);
    setenv("OPENBLAS_CORETYPE", core, 0);
#endif
}

template <class Function>
Function* find(void* library, const char* name) {
    void* address = dlsym(library, name);
    if (!address) throw std::runtime_error(fmt::format("{} has no {}", POINTCL_OPENBLAS, name));
    return reinterpret_cast<Function*>(address);
}

}  // namespace

std::optional<OpenBlas> OpenBlas::for_bench(const Bench& bench) {
    if (!bench.with_peers) return {};
    ask_for_widest_kernels();
    void* library = dlopen(POINTCL_OPENBLAS, RTLD_NOW);
    if (!library) {
        fmt::print(stderr, "OpenBLAS is skipped: the build found none.\n");
        return {};
    }
    find<void(int)>(library, "openblas_set_num_threads")(static_cast<int>(bench.peer_threads()));
    OpenBlas blas;
    blas.sgemm_ = find<Sgemm>(library, "cblas_sgemm");
    fmt::print(stderr, "{}, on {} threads.\n", find<char*()>(library, "openblas_get_config")(),
               find<int()>(library, "openblas_get_num_threads")());
    return blas;
}

void OpenBlas::multiply(const ProductShape& shape, const float* left, const float* right, bool is_transposed,
                        float* product) const {
    constexpr int row_major = 101, plain = 111, transposed = 112;  // as CBLAS numbers them
    const auto [m, k, n] = shape;
    sgemm_(row_major, plain, is_transposed ? transposed : plain, m, n, k, 1, left, k, right,
           is_transposed ? k : n, 0, product, n);
}

}  // namespace bench
