#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/network.hpp>

/// Training of sparse networks on the device. See docs/trainer.md.
namespace pointcl {

struct SparseDesign {
    /// The paper's notation for a classifier, such as "32C2-MP3/2-64C2-output", or "unet:16-32-64".
    std::string notation;
    std::size_t input_channels = 1;
    std::vector<std::string> classes;
    /// The model keeps it. A classifier's grid without a size gets the one that its layers reduce to a site.
    SparseInput input;
    bool batch_norm = true;  ///< After each of the notation's convolutions. A U-Net always has them.
    std::uint64_t seed = 0;
};

/// A model with random weights.
POINTCL_API Model make_model(const SparseDesign& design);

struct TrainerOptions {
    NetworkOptions network;
    float weight_decay = 0.01F;  ///< AdamW's, on the weights of convolutions.
    float label_smoothing = 0;
    std::vector<float> class_weights;  ///< In the loss; by default all 1.
};

struct StepOptions {
    float learning_rate = 1e-3F;
    std::uint64_t seed = 0;  ///< Of fractional pooling.
};

/// Of a batch, before the step.
struct StepResult {
    double loss = 0;  ///< The weighted mean of the cross-entropy.
    std::uint64_t labelled = 0;
    std::uint64_t correct = 0;
};

/// A sparse model's weights and the optimiser's state, on a device. The same steps give the same bits there.
class POINTCL_API Trainer {
public:
    Trainer(const Context& context, const Model& model, const TrainerOptions& options = {});

    /// Goes on from a checkpoint, as if there had been no break.
    Trainer(const Context& context, const std::filesystem::path& checkpoint,
            const TrainerOptions& options = {});

    /// One step of AdamW. The int32 labels are one for each cloud of a classifier, and one for each site of a
    /// segmenter; -1 counts for nothing. A step that fails, or whose loss is not finite, throws and changes
    /// nothing.
    StepResult step(const Sites& sites, const Array& features, const Array& labels,
                    const StepOptions& options = {});

    [[nodiscard]] Model model() const;

    /// Writes a checkpoint by rename. It is a model file too. The note is the caller's, such as its epoch.
    void save(const std::filesystem::path& checkpoint, const std::string& note = {}) const;
    [[nodiscard]] const std::string& note() const;  ///< Of the checkpoint that it went on from.

private:
    friend detail::Access;
    struct Impl;
    std::shared_ptr<Impl> impl_;
};

}  // namespace pointcl
