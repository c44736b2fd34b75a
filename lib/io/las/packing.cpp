#include "io/las/packing.hpp"

#include <mutex>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/visit_type.hpp"
#include "io/copy_strided.hpp"

namespace pointcl::io::las {
namespace {

/// Columns are copied block by block, so that the records stay in the cache between columns.
constexpr std::size_t block_rows = 4096;
constexpr std::size_t return_number_at = 14;

using Steps = std::array<std::int32_t, 3>;

void unpack_column(const Column& column, const std::byte* records, std::size_t record_size, std::size_t rows,
                   std::byte* values) {
    const std::byte* from = records + column.at;
    if (column.bits == 0)
        return copy_strided(from, record_size, values, column.width(), column.width(), rows);
    const unsigned shift = column.shift;
    const auto mask = static_cast<std::byte>((1U << column.bits) - 1);
    for (std::size_t row = 0; row < rows; ++row) values[row] = (from[row * record_size] >> shift) & mask;
}

bool is_valid(const Cloud& cloud, std::size_t row) {
    const double* point = &cloud.xyz[3 * row];
    return std::isfinite(point[0]) && std::isfinite(point[1]) && std::isfinite(point[2]);
}

bool same_encoding(const Mapping& mapping, const Field& field) {
    const Field& wanted = mapping.column.field;
    return mapping.factor == 1 && field.type == wanted.type && field.scale == wanted.scale &&
           field.offset == wanted.offset;
}

/// The value as the column stores it, or nothing if that would lose some of it.
template <class T>
std::optional<T> encode(const Mapping& mapping, double value) {
    const Column& column = mapping.column;
    const double stored = value * mapping.factor / column.field.scale;
    if constexpr (std::is_floating_point_v<T>) {
        if (static_cast<T>(stored) != stored && !std::isnan(stored)) return std::nullopt;
        return static_cast<T>(stored);
    } else {
        const double whole = std::rint(stored);
        const double end =
            std::ldexp(1, column.bits ? static_cast<int>(column.bits) : std::numeric_limits<T>::digits);
        const double tolerance = column.field.scale == 1 ? 0 : 0.01;  // a scaled value may have been a float
        const bool exact = std::abs(stored - whole) <= tolerance;
        if (!exact || whole < static_cast<double>(std::numeric_limits<T>::min()) || whole >= end) {
            return std::nullopt;
        }
        return static_cast<T>(whole);
    }
}

/// Returns false if a value is too large for its bits.
bool pack_bits(const Column& column, const std::byte* values, std::size_t rows, std::byte* to,
               std::size_t record_size) {
    const unsigned shift = column.shift;
    const auto mask = static_cast<std::byte>((1U << column.bits) - 1);
    std::byte seen{};
    for (std::size_t row = 0; row < rows; ++row) {
        seen |= values[row];
        to[row * record_size] |= (values[row] & mask) << shift;
    }
    return (seen & ~mask) == std::byte{};
}

void pack_column(const Packing& packing, const Mapping& mapping, const Cloud& cloud, std::size_t first,
                 std::size_t rows, std::byte* records) {
    const Column& column = mapping.column;
    const Field& field = cloud.fields[mapping.field];
    const std::size_t record_size = packing.blank.size();
    std::byte* to = records + column.at;
    if (same_encoding(mapping, field)) {
        const std::size_t stride = field.components * size_of(field.type);
        const std::byte* from = &field.bytes[first * stride + mapping.component * size_of(field.type)];
        if (column.bits == 0) return copy_strided(from, stride, to, record_size, column.width(), rows);
        if (pack_bits(column, from, rows, to, record_size)) return;
    }
    visit_type(column.field.type, [&](auto zero) {
        for (std::size_t row = 0; row < rows; ++row, to += record_size) {
            const double value = field.value(first + row);
            const auto stored = encode<decltype(zero)>(mapping, value);
            if (stored && column.bits != 0) {
                *to |= static_cast<std::byte>(static_cast<unsigned>(*stored) << column.shift);
            } else if (stored) {
                store(to, *stored);
            } else if (is_valid(cloud, first + row)) {
                fail(ErrorCode::invalid_data,
                     "field '{}' holds {}, which {} cannot hold in LAS point format {}; give the field "
                     "another name",
                     field.name, value, mapping.factor == 1 ? column.field.name : "an 8-bit colour",
                     packing.format);
            }
        }
    });
}

Summary pack_block(const Packing& packing, const Cloud& cloud, std::size_t first, std::size_t rows,
                   std::byte* records) {
    const std::size_t record_size = packing.blank.size();
    std::memcpy(records, packing.blank.data(), record_size);
    for (std::size_t filled = 1; filled < rows; filled *= 2) {
        std::memcpy(records + filled * record_size, records, std::min(filled, rows - filled) * record_size);
    }
    for (const Mapping& mapping : packing.mappings)
        pack_column(packing, mapping, cloud, first, rows, records);

    const Grid grid = packing.grid;
    const unsigned return_mask = packing.format < first_extended_format ? 7 : 15;
    Summary summary;
    for (std::size_t row = first; row < first + rows; ++row, records += record_size) {
        if (!is_valid(cloud, row)) continue;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double steps = grid.steps(cloud.xyz[3 * row + axis], axis);
            if (!Grid::can_store(steps)) {
                fail(ErrorCode::invalid_data,
                     "{} = {} is out of reach of the LAS scale {} and offset {} that the first batch fixed; "
                     "give the Writer the bounds of all points",
                     "xyz"[axis], cloud.xyz[3 * row + axis], grid.scale[axis], grid.offset[axis]);
            }
            const auto stored = static_cast<std::int32_t>(steps + std::copysign(0.5, steps));
            store(records + axis * sizeof(stored), stored);
            summary.min[axis] = std::min(summary.min[axis], stored);
            summary.max[axis] = std::max(summary.max[axis], stored);
        }
        ++summary.count;
        ++summary.by_return[load<std::uint8_t>(records + return_number_at) & return_mask];
    }
    return summary;
}

}  // namespace

void unpack(ByteSpan records, std::size_t record_size, const Grid& grid, const std::vector<Column>& columns,
            Cloud& cloud) {
    const std::size_t first = cloud.size();
    const std::size_t rows = records.size() / record_size;
    // Most of the cost of growing is page faults, which threads can take side by side.
    parallel_for(columns.size() + 1, rows > block_rows ? 1 : columns.size() + 1,
                 [&](std::size_t begin, std::size_t end) {
                     for (std::size_t i = begin; i < end; ++i) {
                         if (i == 0) cloud.xyz.resize(3 * (first + rows));
                         if (i > 0) cloud.fields[i - 1].bytes.resize((first + rows) * columns[i - 1].width());
                     }
                 });
    parallel_for(rows, block_rows, [&](std::size_t begin, std::size_t end) {
        const Grid local = grid;  // cannot alias the output
        double* xyz = &cloud.xyz[3 * first];
        for (std::size_t row = begin; row < end; ++row) {
            const auto steps = load<Steps>(&records[row * record_size]);
            for (std::size_t axis = 0; axis < 3; ++axis) {
                xyz[3 * row + axis] = steps[axis] * local.scale[axis] + local.offset[axis];
            }
        }
        for (std::size_t i = 0; i < columns.size(); ++i) {
            unpack_column(columns[i], &records[begin * record_size], record_size, end - begin,
                          &cloud.fields[i].bytes[(first + begin) * columns[i].width()]);
        }
    });
}

void Summary::add(const Summary& other) {
    count += other.count;
    for (std::size_t i = 0; i < by_return.size(); ++i) by_return[i] += other.by_return[i];
    for (std::size_t axis = 0; axis < 3; ++axis) {
        min[axis] = std::min(min[axis], other.min[axis]);
        max[axis] = std::max(max[axis], other.max[axis]);
    }
}

bool fits(const Mapping& mapping, const Cloud& cloud) {
    const Field& field = cloud.fields[mapping.field];
    if (field.components != 1) return false;
    if (same_encoding(mapping, field) && mapping.column.bits == 0) return true;
    return visit_type(mapping.column.field.type, [&](auto zero) {
        // A double does not hold every 64-bit integer, such as a time in nanoseconds.
        const bool wide = field.type == DataType::int64 || field.type == DataType::uint64;
        for (std::size_t row = 0; row < cloud.size(); ++row) {
            const double value = field.value(row);
            const bool kept = encode<decltype(zero)>(mapping, value) && !(wide && std::abs(value) >= 0x1p53);
            if (!kept && is_valid(cloud, row)) return false;
        }
        return true;
    });
}

Summary pack(const Packing& packing, const Cloud& cloud, std::size_t begin, std::size_t end, Bytes& records) {
    const std::size_t record_size = packing.blank.size();
    const std::size_t rows = end - begin;
    records.resize(rows * record_size);
    Summary summary;
    std::mutex mutex;
    parallel_for(rows, block_rows, [&](std::size_t from, std::size_t to) {
        const Summary block =
            pack_block(packing, cloud, begin + from, to - from, &records[from * record_size]);
        const std::scoped_lock lock(mutex);
        summary.add(block);
    });
    if (summary.count < rows) {
        std::size_t kept = 0;
        for (std::size_t row = 0; row < rows; ++row) {
            if (!is_valid(cloud, begin + row)) continue;
            std::memmove(&records[kept++ * record_size], &records[row * record_size], record_size);
        }
        records.resize(kept * record_size);
    }
    return summary;
}

}  // namespace pointcl::io::las
