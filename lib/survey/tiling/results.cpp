#include "survey/tiling/results.hpp"

#include <cstring>
#include <utility>

namespace pointcl::survey {
namespace {

constexpr std::size_t buffer_bytes = 256 << 10;

/// A constant size turns memcpy into one move.
void copy_value(std::byte* to, const std::byte* from, std::size_t bytes) {
    bytes == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, bytes);
}

}  // namespace

Results::Results(Scratch& scratch, const Operation& operation, std::uint64_t rows, std::size_t batch_rows)
    : operation_(operation),
      batch_rows_(batch_rows),
      entry_bytes_(sizeof(std::uint32_t) + operation.row_bytes()),
      block_(scratch, rows * entry_bytes_),
      filled_(rows / batch_rows + 1) {}

void Results::put(std::span<const Record> records, const Columns& columns, std::size_t first,
                  std::size_t step) {
    std::vector<std::byte> buffer(std::min(records.size(), buffer_bytes / entry_bytes_ + 1) * entry_bytes_);
    for (std::size_t next = 0; next < records.size();) {
        const std::uint64_t batch = records[next].row() / batch_rows_, start = batch * batch_rows_;
        std::size_t used = 0;
        for (; next < records.size() && used < buffer.size() && records[next].row() - start < batch_rows_;
             ++next) {
            const auto row = static_cast<std::uint32_t>(records[next].row() - start);
            std::memcpy(&buffer[used], &row, sizeof(row));
            used += sizeof(row);
            for (const Field& column : columns) {
                const std::size_t width = width_of(column);
                copy_value(&buffer[used], &column.bytes[(first + next * step) * width], width);
                used += width;
            }
        }
        std::unique_lock lock(mutex_);
        const std::size_t offset = std::exchange(filled_[batch], filled_[batch] + used);
        lock.unlock();
        block_.write(start * entry_bytes_ + offset, std::span(buffer).first(used));
    }
}

Columns Results::batch(std::size_t number, std::size_t rows) const {
    Columns columns = missing_rows(operation_.columns, rows);
    std::vector<std::byte> entries(filled_[number]);
    block_.read(std::uint64_t{number} * batch_rows_ * entry_bytes_, entries);
    std::size_t offset = sizeof(std::uint32_t);
    for (Field& column : columns) {
        const std::size_t width = width_of(column);
        for (std::size_t entry = 0; entry < entries.size(); entry += entry_bytes_) {
            std::uint32_t row = 0;
            std::memcpy(&row, &entries[entry], sizeof(row));
            copy_value(&column.bytes[row * width], &entries[entry + offset], width);
        }
        offset += width;
    }
    return columns;
}

}  // namespace pointcl::survey
