#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <optional>

#include <proj.h>

#include <pointcl/cloud.hpp>

#include "io/lower_case.hpp"

/// PROJ's handles, owned.
namespace pointcl::io::proj {

template <auto destroy>
struct Destroy {
    void operator()(auto* handle) const { destroy(handle); }
};
using Object = std::unique_ptr<PJ, Destroy<proj_destroy>>;

struct Unit {
    std::string name;
    double metres = 0;
};

/// What the axes of a CRS measure.
struct Axes {
    bool geographic = false;
    std::optional<double> horizontal;
    std::optional<double> vertical;

    [[nodiscard]] std::optional<Vector3> metres_per_unit() const {
        if (geographic || !horizontal) return std::nullopt;
        return Vector3{*horizontal, *horizontal, vertical.value_or(*horizontal)};
    }
};

inline bool is_length(double metres) {
    return metres > 0 && std::isfinite(metres);
}

/// A PROJ context that neither prints nor uses the network.
class Proj {
public:
    Proj() : context_(proj_context_create()) {
        if (!context_) throw std::bad_alloc();
        proj_log_func(get(), nullptr, [](void*, int, const char*) {});
        proj_context_set_enable_network(get(), false);
    }

    [[nodiscard]] PJ_CONTEXT* get() const { return context_.get(); }

    [[nodiscard]] Object wkt_crs(const std::string& wkt) const {
        constexpr std::array<const char*, 2> options{"STRICT=NO", nullptr};
        return Object(proj_create_from_wkt(get(), wkt.c_str(), options.data(), nullptr, nullptr));
    }

    [[nodiscard]] Object epsg_crs(std::optional<int> code) const {
        if (!code) return nullptr;
        const std::string text = std::to_string(*code);
        return Object(
            proj_create_from_database(get(), "EPSG", text.c_str(), PJ_CATEGORY_CRS, false, nullptr));
    }

    [[nodiscard]] std::optional<Unit> epsg_length(std::optional<int> code) const {
        if (!code) return std::nullopt;
        const char* name = nullptr;
        const char* category = nullptr;
        double metres = 0;
        const std::string text = std::to_string(*code);
        const bool known =
            proj_uom_get_info_from_database(get(), "EPSG", text.c_str(), &name, &metres, &category);
        if (!known || std::string_view(category) != "linear" || !is_length(metres)) return std::nullopt;
        return Unit{name, metres};
    }

    [[nodiscard]] Axes axes_of(const Object& crs) const {
        Axes axes;
        add_axes(crs, axes);
        return axes;
    }

    /// WKT 1 where it can say the same, since more programs read it.
    [[nodiscard]] std::string wkt_of(const Object& crs) const {
        constexpr std::array<const char*, 2> options{"MULTILINE=NO", nullptr};
        const char* wkt = proj_as_wkt(get(), crs.get(), PJ_WKT1_GDAL, options.data());
        if (!wkt) wkt = proj_as_wkt(get(), crs.get(), PJ_WKT2_2019, options.data());
        return wkt ? wkt : "";
    }

private:
    void add_axes(const Object& crs, Axes& axes) const {
        if (!crs) return;
        const PJ_TYPE type = proj_get_type(crs.get());
        if (type == PJ_TYPE_BOUND_CRS) return add_axes(Object(proj_get_source_crs(get(), crs.get())), axes);
        if (type == PJ_TYPE_COMPOUND_CRS) {
            for (const int part : {0, 1})
                add_axes(Object(proj_crs_get_sub_crs(get(), crs.get(), part)), axes);
            return;
        }
        const Object system(proj_crs_get_coordinate_system(get(), crs.get()));
        if (!system) return;
        const PJ_COORDINATE_SYSTEM_TYPE kind = proj_cs_get_type(get(), system.get());
        if (kind == PJ_CS_TYPE_VERTICAL) axes.vertical = length_of_axis(system, 0);
        if (kind == PJ_CS_TYPE_ELLIPSOIDAL) axes.geographic = true;
        if (kind == PJ_CS_TYPE_CARTESIAN) {
            axes.horizontal = length_of_axis(system, 0);
            if (proj_cs_get_axis_count(get(), system.get()) == 3) axes.vertical = length_of_axis(system, 2);
        }
    }

    [[nodiscard]] std::optional<double> length_of_axis(const Object& system, int axis) const {
        double metres = 0;
        const char* name = nullptr;
        proj_cs_get_axis_info(get(), system.get(), axis, nullptr, nullptr, nullptr, &metres, &name, nullptr,
                              nullptr);
        // GDAL writes UNIT["unknown",1] when a file gave none.
        if (!is_length(metres) || (metres == 1 && name && lower_case(name) == "unknown")) return std::nullopt;
        return metres;
    }

    std::unique_ptr<PJ_CONTEXT, Destroy<proj_context_destroy>> context_;
};

inline std::string name_of(const Object& crs) {
    const char* name = proj_get_name(crs.get());
    return name && *name ? name : "unnamed";
}

}  // namespace pointcl::io::proj
