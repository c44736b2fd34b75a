#pragma once

#include "survey/tiling/catalog.hpp"

namespace pointcl::survey {

/// Makes a tile's answers exact for the given rows, whose reach passes its border. It searches again among
/// all the survey's points within that reach, and holds about `capacity` of them at once.
void widen(Run& run, Catalog& catalog, const Context& context, std::size_t capacity,
           std::span<const Record> records, std::span<std::uint32_t> rows, Answers& answers);

}  // namespace pointcl::survey
