#pragma once

#include <string>
#include <vector>

#include <pointcl/cloud.hpp>

namespace pointcl::survey {

/// The input channels of a sparse segmenter. docs/segmenters.md defines each.
class Features {
public:
    enum class Kind { one, offset, count, heights, tree_position, returns, intensity, colour, field };

    struct Part {
        Kind kind = Kind::one;
        std::size_t channels = 0;
        std::string field;  ///< Of Kind::field.

        /// Its channels are the means of attributes of the points.
        [[nodiscard]] bool is_attribute() const { return kind >= Kind::returns; }
    };

    /// Throws invalid_argument for a name that is unknown or given twice.
    explicit Features(const std::vector<std::string>& names);

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] bool has(Kind kind) const;
    [[nodiscard]] std::size_t channels() const;
    [[nodiscard]] std::size_t channel_of(Kind kind) const;  ///< The first of its own.

    /// How many of the channels come from the points' fields.
    [[nodiscard]] std::size_t attributes() const;
    /// The first of a kind's attributes.
    [[nodiscard]] std::size_t attribute_of(Kind kind) const;

    /// A field that the cloud lacks, or "". It may lack return numbers.
    [[nodiscard]] std::string missing_field(const Cloud& cloud) const;
    /// [points, attributes], all finite. A missing field gives zeros.
    [[nodiscard]] std::vector<float> attributes_of(const Cloud& cloud) const;

private:
    std::vector<Part> parts_;
};

/// The field of one value a point that has this name in any usual spelling, or null.
const Field* find_field(const Cloud& cloud, const std::string& name);

}  // namespace pointcl::survey
