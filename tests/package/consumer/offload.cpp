#include <cstdio>

#include <pointcl/offload.hpp>
#include <pointcl/simulate.hpp>

namespace offload = pointcl::offload;

int main() try {
    const pointcl::survey::Drive drive({.seed = 7});
    const offload::Server server(pointcl::Context(), offload::street_model(), {.port = 0});
    offload::Client client({.server = server.address()});
    for (const std::size_t number : {0, 1}) {
        if (!client.wait(60)) return 1;
        const offload::FrameResult result = client.push(drive.frame(number).points());
        for (const pointcl::Detection& box : result.boxes) std::puts(box.name.c_str());
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
