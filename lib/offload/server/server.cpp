#include "offload/detect/frame_detector.hpp"
#include "offload/server/reception.hpp"

namespace pointcl::offload {
namespace {

/// A driver compiles a kernel at its first launch, and PoCL does so again for the first large one.
void warm_up(const DetectorSetup& setup) {
    FrameDetector detector(setup);
    for (const std::int32_t side : {8, 260}) {
        std::vector<Place> plane;
        for (std::int32_t x = 0; x < side; ++x)
            for (std::int32_t y = 0; y < side; ++y) plane.push_back({x << voxel_bits, y << voxel_bits, 0});
        detector.begin({setup.voxel_size});
        detector.add(make_slab(plane, grid_voxels));
    }
}

}  // namespace

struct Server::Impl {
    Impl(const Context& context, const Model& model, const ServerOptions& options)
        : setup(context, model, options.detector), reception(options, setup.voxel_size, scheduler) {
        warm_up(setup);
        receiving = start_thread([this](const std::stop_token& stop) { reception.run(stop); });
        computing = start_thread([this](const std::stop_token& stop) {
            while (std::optional<Scheduler::Work> work = scheduler.take(stop)) compute(*work);
        });
    }

    void compute(Scheduler::Work& work) {
        if (work.slabs.empty()) return void(detectors.erase(work.session));
        if (!work.is_first && !detectors.contains(work.session)) return;  // its frame has failed
        try {
            FrameDetector& detector = detectors.try_emplace(work.session, setup).first->second;
            if (work.is_first) detector.begin(work.grid);
            Slab& all = work.slabs.front();
            for (const Slab& slab : std::span(work.slabs).subspan(1)) all.append(slab);
            detector.add(all);
            if (all.end == grid_voxels) reception.post(work.session, Result{work.frame, detector.findings()});
        } catch (const std::exception& error) {
            detectors.erase(work.session);
            reception.post(work.session, Refusal{work.frame, error.what()});
        }
    }

    DetectorSetup setup;
    Scheduler scheduler;
    Reception reception;
    std::map<std::uint64_t, FrameDetector> detectors;  ///< By session.
    std::jthread receiving;
    std::jthread computing;
};

Server::Server(const Context& context, const Model& model, const ServerOptions& options) {
    try {
        impl_ = std::make_unique<Impl>(context, model, options);
    } catch (const zmq::error_t& error) {
        fail(ErrorCode::io, "serve: cannot listen on {}: {}", Endpoint{options.host, options.port}.text(),
             error.what());
    }
}

Server::Server(Server&&) noexcept = default;
Server& Server::operator=(Server&&) noexcept = default;
Server::~Server() = default;

std::string Server::address() const {
    return impl_->reception.address();
}

ServerStatistics Server::statistics() const {
    return impl_->reception.statistics();
}

}  // namespace pointcl::offload
