#pragma once

#include "scan.hpp"

namespace cli {

/// What a command's value per point is called.
struct Quantity {
    std::string field;
    std::string description;
    std::string unit;
    bool high_is_thin = false;
};

/// The places that -o and --out-dir name for a value per point.
class Outputs {
public:
    /// Refuses, before any long work, what cannot be written.
    explicit Outputs(Run& run);

    [[nodiscard]] bool need_fields() const;

    /// `points` and `values` are those of all the scans, end to end.
    void write(std::vector<Scan>& scans, const pointcl::PointView& points, const std::vector<float>& values,
               const Quantity& quantity);

private:
    enum class Kind { points, values, picture };
    struct Output {
        Path path;
        Kind kind;
        std::optional<std::size_t> only_scan;
    };

    void write_points(const Output& output, const std::vector<Scan>& scans);

    Run& run_;
    std::vector<Output> outputs_;
};

}  // namespace cli
