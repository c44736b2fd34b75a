#pragma once

#include <cmath>
#include <map>

#include <pointcl/network.hpp>

#include "network_inputs.hpp"

namespace bench {

/// The category that part segmenters are given: chairs.
inline constexpr int part_category = 4;

/// Whether the user asks for this network.
bool is_wanted(const Bench& bench, const std::string& network);

/// An upstream network with seeded weights, by way of that file.
pointcl::Model seeded_model(const std::string& network, const std::filesystem::path& file);

/// Shapes or blocks, as the model takes them.
Clouds input_for(const Bench& bench, const pointcl::Model& model, std::size_t clouds, std::size_t points);

/// Work on a context, and where its fastest run spent its time.
class StagedWork {
public:
    StagedWork(pointcl::Context context, Work work) : context_(std::move(context)), work_(std::move(work)) {}

    void run() const { work_(); }
    [[nodiscard]] Trial trial();

    /// The seconds of a stage in the fastest trial.
    [[nodiscard]] double seconds_in(const std::string& stage) const;

private:
    pointcl::Context context_;
    Work work_;
    double least_ = INFINITY;
    std::map<std::string, double> stages_;
};

/// A network on one batch, from host values to host values.
class ForwardPass : public StagedWork {
public:
    /// Runs it once, which compiles its kernels.
    ForwardPass(const Bench& bench, const pointcl::Model& model, const Clouds& input,
                const pointcl::NetworkOptions& options = {});
    ForwardPass(const ForwardPass&) = delete;
    ForwardPass& operator=(const ForwardPass&) = delete;

    [[nodiscard]] const std::vector<float>& output() const { return output_; }

    /// The winning class of each row.
    [[nodiscard]] std::vector<int> labels() const;

    /// The percentage of rows that differ from these by at most 1 % of the largest value. Throws if it is
    /// low.
    [[nodiscard]] double require_near(const std::string& name, const std::vector<float>& others) const;

private:
    void infer_on(const pointcl::Context& context);

    pointcl::Network network_;
    const Clouds& input_;
    std::ptrdiff_t classes_;
    pointcl::InferOptions options_;
    std::vector<float> output_;
};

}  // namespace bench
