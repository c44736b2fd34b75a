#pragma once

#include <optional>
#include <string>
#include <vector>

/// A scene's numbers, packed. docs/viewer.md gives the format.
namespace pointcl::survey {

/// Values that are `offset` plus a whole number of steps.
struct Steps {
    double step = 1;
    double offset = 0;
};

/// The coarsest usual step, down to `finest`, on which all the values lie.
std::optional<Steps> steps_of(const std::vector<double>& values, double finest);

/// With `steps` the values are rounded to them. Otherwise they are kept exactly.
std::string column_json(const std::vector<double>& values, const std::optional<Steps>& steps);

}  // namespace pointcl::survey
