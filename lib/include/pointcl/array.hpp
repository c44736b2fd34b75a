#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include <pointcl/context.hpp>
#include <pointcl/data_type.hpp>
#include <pointcl/export.hpp>

namespace pointcl {

using Shape = std::vector<std::size_t>;

/// Values in C order on a context's device. Copies share them. A result that does not fit the memory budget
/// is computed in pieces and held on the host instead; `download` works the same.
class POINTCL_API Array {
public:
    /// Copies values to the device. The default shape is one axis.
    template <std::ranges::contiguous_range Range>
    static Array upload(const Context& context, const Range& values, const Shape& shape = {}) {
        return upload_values(context, std::ranges::data(values), std::ranges::size(values),
                             data_type_of<std::ranges::range_value_t<Range>>(), shape);
    }

    [[nodiscard]] DataType type() const;
    [[nodiscard]] const Shape& shape() const;
    [[nodiscard]] std::size_t size() const;  ///< The number of values.

    /// Shares the same values, in a shape of the same size.
    [[nodiscard]] Array reshaped(const Shape& shape) const;

    /// Copies the values to the host. T must match type().
    template <class T>
    [[nodiscard]] std::vector<T> download() const {
        std::vector<T> values(size());
        download<T>(values);
        return values;
    }

    /// The same, into the caller's memory, which must hold size() values.
    template <class T>
    void download(std::span<T> values) const {
        download_values(values.data(), values.size(), data_type_of<T>());
    }

private:
    friend detail::Access;
    struct Impl;
    explicit Array(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    static Array upload_values(const Context& context, const void* values, std::size_t count, DataType type,
                               const Shape& shape);
    void download_values(void* values, std::size_t count, DataType wanted) const;
    std::shared_ptr<const Impl> impl_;
};

}  // namespace pointcl
