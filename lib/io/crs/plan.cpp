#include "io/crs/plan.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/fail.hpp"
#include "io/crs/proj.hpp"

namespace pointcl::io::detail {
namespace {

using namespace proj;

Object plan_of(const Proj& proj, Object crs) {
    if (!crs || !proj_is_crs(crs.get())) return nullptr;
    const PJ_TYPE type = proj_get_type(crs.get());
    if (type == PJ_TYPE_BOUND_CRS) return plan_of(proj, Object(proj_get_source_crs(proj.get(), crs.get())));
    if (type == PJ_TYPE_COMPOUND_CRS)
        return plan_of(proj, Object(proj_crs_get_sub_crs(proj.get(), crs.get(), 0)));
    return crs;
}

/// The code that a file states is not trusted alone: it often stays when the unit was changed.
std::optional<int> epsg_of(const Proj& proj, const Object& crs) {
    int* found = nullptr;
    const std::unique_ptr<PJ_OBJ_LIST, Destroy<proj_list_destroy>> matches(
        proj_identify(proj.get(), crs.get(), "EPSG", nullptr, &found));
    const std::unique_ptr<int, Destroy<proj_int_list_destroy>> confidence(found);
    constexpr int equivalent = 70;
    if (!matches || proj_list_get_count(matches.get()) == 0 || *confidence < equivalent) return {};
    const Object best(proj_list_get(proj.get(), matches.get(), 0));
    return static_cast<int>(std::strtol(proj_get_id_code(best.get(), 0), nullptr, 10));
}

}  // namespace

PlanCrs plan_crs(const Crs& crs) {
    if (crs.wkt.empty()) return {};
    const Proj proj;
    const Object plan = plan_of(proj, proj.wkt_crs(crs.wkt));
    if (!plan) return {};
    PlanCrs result{name_of(plan), epsg_of(proj, plan), proj.wkt_of(plan)};
    result.is_geocentric = proj_get_type(plan.get()) == PJ_TYPE_GEOCENTRIC_CRS;
    if (const char* esri = proj_as_wkt(proj.get(), plan.get(), PJ_WKT1_ESRI, nullptr)) result.esri_wkt = esri;
    return result;
}

bool transform(std::span<std::array<double, 2>> positions, const std::string& from, const Crs& to) {
    const Proj proj;
    // PROJ would take a bare word as part of any name.
    const bool is_exact = from.find_first_of(":[") != std::string::npos;
    const Object source = plan_of(proj, Object(is_exact ? proj_create(proj.get(), from.c_str()) : nullptr));
    if (!source) fail(ErrorCode::invalid_data, "PROJ does not know its coordinate system, '{:.80}'", from);
    const Object target = plan_of(proj, proj.wkt_crs(to.wkt));
    if (!target) return false;
    if (proj_is_equivalent_to(source.get(), target.get(), PJ_COMP_EQUIVALENT)) return true;
    const auto is_degrees = [](const auto& xy) { return std::abs(xy[0]) <= 360 && std::abs(xy[1]) <= 90; };
    if (proj.axes_of(source).geographic && !std::ranges::all_of(positions, is_degrees)) return false;
    Object way(proj_create_crs_to_crs_from_pj(proj.get(), source.get(), target.get(), nullptr, nullptr));
    if (way) way.reset(proj_normalize_for_visualization(proj.get(), way.get()));
    return way && std::ranges::all_of(positions, [&](std::array<double, 2>& xy) {
               const PJ_COORD moved = proj_trans(way.get(), PJ_FWD, proj_coord(xy[0], xy[1], 0, HUGE_VAL));
               xy = {moved.xy.x, moved.xy.y};
               return std::isfinite(xy[0]) && std::isfinite(xy[1]);
           });
}

}  // namespace pointcl::io::detail
