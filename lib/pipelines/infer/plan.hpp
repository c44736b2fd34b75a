#pragma once

#include <array>

#include <pointcl/infer_job.hpp>

namespace pointcl::survey {

/// Which of the input's axes each of the network's is, and which way it runs.
struct Axes {
    std::array<std::size_t, 3> from{0, 1, 2};
    std::array<int, 3> sign{1, 1, 1};

    template <class T>
    void turn(std::vector<std::array<T, 3>>& vectors) const {
        for (std::array<T, 3>& vector : vectors) {
            const std::array<T, 3> old = vector;
            for (std::size_t axis = 0; axis < 3; ++axis)
                vector[axis] = static_cast<T>(sign[axis]) * old[from[axis]];
        }
    }
};

/// From a text such as "x,-z,y".
Axes parse_axes(const std::string& text);

std::size_t votes_of(const InferJobOptions& options, std::size_t by_default);

/// What the model and the options together ask for.
struct InferPlan : Preprocessing {
    /// Refuses what cannot work.
    InferPlan(const ModelInfo& model, const InferJobOptions& options);

    bool classifies;
    std::size_t classes;
    std::size_t votes;
    std::size_t max_passes;  ///< Never 0.
    Axes axes;
    std::optional<std::string> labels;  ///< As in the options; a classifier has none by default.
    InferOptions category;
    std::vector<int> candidates;  ///< The classes that compete.

    [[nodiscard]] bool takes(InputChannels wanted) const;
    /// In one vote, for a block or shape of that many points.
    [[nodiscard]] std::size_t passes_for(std::size_t count) const;
};

}  // namespace pointcl::survey
