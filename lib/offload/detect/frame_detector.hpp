#pragma once

#include <cstdint>
#include <vector>

#include <pointcl/network.hpp>

#include "nn/sliced/sliced_inference.hpp"
#include "offload/detect/slab.hpp"
#include "offload/findings.hpp"

namespace pointcl::offload {

/// A model on a device with checked options, which any number of FrameDetectors share.
struct DetectorSetup {
    DetectorSetup(const Context& context, const Model& model, const DetectorOptions& given);

    ModelInfo info;
    double voxel_size;
    DetectorOptions options;
    std::vector<bool> is_object;  ///< For each class.
    Network network;
};

/// Finds the objects of one frame after another, each from its slabs in turn.
class FrameDetector {
public:
    explicit FrameDetector(const DetectorSetup& setup);

    void begin(const Grid& grid);
    void add(const Slab& slab);
    /// After the slab that ends with the grid.
    [[nodiscard]] Findings findings() const;

private:
    /// Voxels of the frame, ascending.
    struct Selection {
        std::vector<nn::SiteKey> keys;
        std::vector<std::uint32_t> rows;
        std::vector<float> probabilities;
    };

    void judge(std::span<const float> scores);
    [[nodiscard]] std::vector<Detection> boxes() const;
    [[nodiscard]] std::vector<Box> regions() const;

    const DetectorSetup& setup_;
    nn::SlicedInference inference_;
    Grid grid_;
    Slab frame_;
    std::uint32_t judged_ = 0;
    std::vector<Selection> of_class_;
    std::vector<nn::SiteKey> candidates_;
};

}  // namespace pointcl::offload
