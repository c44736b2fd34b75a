#include <fmt/format.h>

#include "core/fail.hpp"
#include "io/array/array.hpp"
#include "io/table/table_sink.hpp"
#include "io/table/type_letter.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

/// Version 1.0. For points it takes 128 bytes, whatever their count.
std::string npy_header(DataType type, std::span<const std::size_t> shape) {
    constexpr std::size_t most_dimensions = 32;
    if (shape.size() > most_dimensions) {
        fail(ErrorCode::invalid_argument, "a .npy has at most {} dimensions, not {}", most_dimensions,
             shape.size());
    }
    std::string dictionary = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                         size_of(type) == 1 ? '|' : '<', type_letter(type), size_of(type),
                                         fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    constexpr std::size_t alignment = 64;
    const std::size_t preamble = array::npy_magic.size() + 4;
    dictionary.append(alignment - 1 - (preamble + dictionary.size()) % alignment, ' ') += '\n';
    const std::string version_and_size{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
    return std::string(array::npy_magic) + version_and_size + dictionary;
}

class NpySink final : public TableSink {
public:
    NpySink(OutputFile& file, const WriteOptions& options) : TableSink(file, options, std::nullopt) {}

private:
    void start(const Cloud& first) override {
        add_coordinates(DataType::float64);
        warn_of_lost_crs(first);
        if (first.fields.empty()) return;
        std::vector<std::string> names;
        names.reserve(first.fields.size());
        for (const Field& field : first.fields) names.push_back(excerpt(field.name));
        options_.warn(fmt::format("a .npy holds only x, y and z, not {}", fmt::join(names, ", ")));
    }

    [[nodiscard]] std::string header(std::uint64_t count, std::size_t /*padding*/) const override {
        return npy_header(DataType::float64, std::array<std::size_t, 2>{count, 3});
    }
};

}  // namespace

void write_npy_header(OutputFile& file, DataType type, std::span<const std::size_t> shape) {
    const std::string header = npy_header(type, shape);
    file.append(std::as_bytes(std::span(header)));
}

std::unique_ptr<Sink> array::open_npy_sink(OutputFile& file, const WriteOptions& options) {
    return std::make_unique<NpySink>(file, options);
}

}  // namespace pointcl::io
