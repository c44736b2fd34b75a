#pragma once

#include <concepts>
#include <type_traits>

namespace pointcl {

/// By a positive divisor.
template <std::signed_integral Number>
constexpr Number floor_divide(Number number, std::type_identity_t<Number> divisor) {
    return number / divisor - (number % divisor < 0);
}

}  // namespace pointcl
