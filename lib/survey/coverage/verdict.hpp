#pragma once

#include "survey/coverage/places.hpp"

/// A judgement in words, for the page, and as GeoJSON.
namespace pointcl::survey {

std::string verdict_of(const Judgement& judgement);

/// As apps/viewer/types.d.ts describes it.
std::string verdict_json(const Judgement& judgement);

void write_places(const std::filesystem::path& path, const Judgement& judgement, const Crs& crs);

}  // namespace pointcl::survey
