#include "offload/detect/frame_detector.hpp"

namespace pointcl::offload {

struct Detector::Impl {
    Impl(const Context& context, const Model& model, const DetectorOptions& options)
        : setup(context, model, options) {}

    DetectorSetup setup;
    FrameDetector detector{setup};
    Frame frame;
};

Detector::Detector(const Context& context, const Model& model, const DetectorOptions& options)
    : impl_(std::make_unique<Impl>(context, model, options)) {}
Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

std::vector<Detection> Detector::detect(const PointView& frame) {
    impl_->frame.assign(frame, impl_->setup.voxel_size);
    impl_->detector.begin(impl_->frame.grid);
    impl_->detector.add(make_slab(impl_->frame.places, grid_voxels));
    return impl_->detector.findings().boxes;
}

}  // namespace pointcl::offload
