#pragma once

#include <optional>

#include <pointcl/morton_order.hpp>

#include "spatial/batch/forest.hpp"

namespace pointcl {

struct MortonOrder::Impl {
    Batch batch;
    Forest plain;
    std::optional<Forest> shifted;
};

using OrderParts = detail::Access::Impl<MortonOrder>;

inline const OrderParts& parts_of(const MortonOrder& order) {
    return *detail::Access::impl(order);
}

}  // namespace pointcl
