#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <pointcl/data_type.hpp>
#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>

namespace pointcl {

/// One column of a cloud: `components` values of `type` for each point.
struct POINTCL_API Field {
    std::string name;
    DataType type = DataType::float32;
    std::size_t components = 1;
    std::vector<std::byte> bytes;
    std::string description;
    /// A stored value v means v * scale + offset, as in LAS extra bytes.
    double scale = 1;
    double offset = 0;

    template <class T>
    static Field from(std::string name, std::span<const T> values, std::size_t components = 1) {
        const auto raw = std::as_bytes(values);
        return {std::move(name), data_type_of<T>(), components, {raw.begin(), raw.end()}};
    }

    template <class T>
    static Field from(std::string name, const std::vector<T>& values, std::size_t components = 1) {
        return from(std::move(name), std::span<const T>(values), components);
    }

    /// The number of points.
    [[nodiscard]] std::size_t size() const { return bytes.size() / (components * size_of(type)); }

    /// What one stored value means, whatever its type.
    [[nodiscard]] double value(std::size_t row, std::size_t component = 0) const;

    /// The stored values. T must match `type`.
    template <class T>
    [[nodiscard]] std::span<const T> as() const {
        require_type(data_type_of<T>());
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

private:
    void require_type(DataType wanted) const;
};

/// What a file says about its coordinate reference system.
struct Crs {
    std::string name;                        ///< For people; empty when the file has no CRS.
    std::string wkt;                         ///< Empty when the CRS is unknown or cannot be written as WKT.
    bool geographic = false;                 ///< The file claims that x and y are degrees.
    std::optional<Vector3> metres_per_unit;  ///< For each axis, where the CRS gives a length unit.
};

/// What a reader keeps so that a writer of the same format loses nothing, such as LAS headers and VLRs.
struct FormatDetails;

struct Box {
    Vector3 min{};
    Vector3 max{};
};

/// A table of points on the host, in file order and at the file's full precision.
struct POINTCL_API Cloud {
    std::vector<double> xyz;  ///< x0, y0, z0, x1, ... A point with NaN or infinity is invalid.
    std::vector<Field> fields;
    Crs crs;
    std::shared_ptr<const FormatDetails> details;

    [[nodiscard]] std::size_t size() const noexcept { return xyz.size() / 3; }
    [[nodiscard]] PointView points() const { return PointView(xyz); }

    /// The field of that name, or null.
    [[nodiscard]] const Field* find(std::string_view name) const;

    /// Adds a field, or replaces the one of the same name. It must have a value for each point.
    void set(Field field);

    /// Adds the rows of a cloud that has the same fields.
    void append(const Cloud& more);

    /// The given rows, in that order, with all their fields.
    [[nodiscard]] Cloud select(std::span<const std::size_t> rows) const;
};

/// The valid points of a cloud: how many, and the box around them (all zero when there are none).
struct POINTCL_API Extent {
    std::size_t valid_points = 0;
    Box box;

    void add(const PointView& points);
};

}  // namespace pointcl
