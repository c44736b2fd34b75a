#pragma once

#include <optional>
#include <string>

#include <pointcl/network.hpp>

namespace pointcl::python {

/// Without a text, the approximations are those that the model's file asks for.
inline NetworkOptions network_options(const Model& model, const std::optional<std::string>& approximate) {
    if (!approximate) return {};
    return {parse_approximations(model, *approximate)};
}

}  // namespace pointcl::python
