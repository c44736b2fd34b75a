#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <ranges>

#include <pointcl/data_type.hpp>
#include <pointcl/export.hpp>

namespace pointcl {

using Vector3 = std::array<double, 3>;

template <class T>
concept Coordinate = std::same_as<T, float> || std::same_as<T, double>;

/// Points in the caller's memory, which must outlive the view. Strides are in bytes.
class POINTCL_API PointView {
public:
    PointView() = default;

    /// Rows: x, y and z are adjacent, as in an array of structs.
    template <Coordinate T>
    PointView(const T* xyz, std::size_t count, std::ptrdiff_t stride = 3 * sizeof(T))
        : PointView(xyz, xyz && count ? xyz + 1 : xyz, xyz && count ? xyz + 2 : xyz, count, stride) {}

    /// Columns: each axis has its own address.
    template <Coordinate T>
    PointView(const T* x, const T* y, const T* z, std::size_t count, std::ptrdiff_t stride = sizeof(T))
        : axes_{x, y, z}, size_(count), stride_(stride), type_(data_type_of<T>()) {}

    /// A flat container: x0, y0, z0, x1, ...
    template <std::ranges::contiguous_range Range>
        requires Coordinate<std::ranges::range_value_t<Range>>
    explicit PointView(const Range& xyz)
        : PointView(std::ranges::data(xyz), whole_points(std::ranges::size(xyz))) {}

    /// A container of std::array<float, 3> or std::array<double, 3>.
    template <std::ranges::contiguous_range Range, class Row = std::ranges::range_value_t<Range>>
        requires std::same_as<Row, std::array<float, 3>> || std::same_as<Row, Vector3>
    explicit PointView(const Range& rows)
        : PointView(std::ranges::empty(rows) ? nullptr : std::ranges::data(rows)->data(),
                    std::ranges::size(rows), sizeof(Row)) {}

    /// A container of the caller's structs, as in PointView(scan, &Return::x, &Return::y, &Return::z).
    template <std::ranges::contiguous_range Range, Coordinate T, class Row>
    PointView(const Range& rows, T Row::*x, T Row::*y, T Row::*z) {
        if (std::ranges::empty(rows)) return;
        const auto& first = *std::ranges::data(rows);
        *this = PointView(&(first.*x), &(first.*y), &(first.*z), std::ranges::size(rows), sizeof first);
    }

    /// The same points with each axis multiplied by a positive factor, such as metres per foot.
    [[nodiscard]] PointView scaled(const Vector3& factors) const;

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    [[nodiscard]] Vector3 operator[](std::size_t row) const noexcept {
        return type_ == DataType::float32 ? load<float>(row) : load<double>(row);
    }

private:
    static std::size_t whole_points(std::size_t values);

    template <class T>
    [[nodiscard]] Vector3 load(std::size_t row) const noexcept {
        const std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(row) * stride_;
        const auto coordinate = [&](std::size_t axis) {
            T value;  // copied, since packed records need not be aligned
            std::memcpy(&value, static_cast<const std::byte*>(axes_[axis]) + offset, sizeof(T));
            return value * scale_[axis];
        };
        return {coordinate(0), coordinate(1), coordinate(2)};
    }

    std::array<const void*, 3> axes_{};
    std::size_t size_ = 0;
    std::ptrdiff_t stride_ = 0;
    DataType type_ = DataType::float32;
    Vector3 scale_{1, 1, 1};
};

}  // namespace pointcl
