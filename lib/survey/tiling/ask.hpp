#pragma once

#include "survey/job/run.hpp"
#include "survey/tiling/store.hpp"

namespace pointcl::survey {

/// An operation's answers for `records`, or for separate `queries` among them. Rows of neighbours are those
/// of the input, and every reach allows for rounding.
Answers ask(const Run& run, const Context& context, std::span<const Record> records,
            std::span<const Record> queries = {});

/// A distance that was measured about `origin`, made large enough to hold the true one.
float beyond_rounding(double distance, const Vector3& point, const Vector3& origin);

/// How far an operation looks where that is known beforehand, and else infinity.
double fixed_reach(const Operation& operation);

}  // namespace pointcl::survey
