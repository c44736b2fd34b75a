#include "io/table/table_sink.hpp"

#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <system_error>

#include <fmt/compile.h>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/visit_type.hpp"
#include "io/copy_strided.hpp"
#include "io/memory_limit.hpp"
#include "io/table/details.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 17;
constexpr std::size_t longest_number = 32;

bool fits_float32(double value) {
    return static_cast<float>(value) == value || std::isnan(value);
}

void check_spool(bool succeeded) {
    if (succeeded) return;
    fail(ErrorCode::io, "cannot use a temporary file: {}", std::generic_category().message(errno));
}

std::FILE* open_spool() {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "pointcl-XXXXXX";
    if (error) fail(ErrorCode::io, "cannot use the temporary folder: {}", error.message());
    const int descriptor = ::mkstemp(path.data());
    check_spool(descriptor >= 0);
    ::unlink(path.c_str());
    std::FILE* file = ::fdopen(descriptor, "w+b");
    if (!file) ::close(descriptor);
    check_spool(file != nullptr);
    return file;
}

/// The shortest text that reads back as the same value.
template <class T>
char* format_number(char* out, T value) {
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(value)) return std::copy_n("nan", 3, out);
        // A large float32 gets all its digits, since readers that keep more precision would see another
        // value.
        if (std::abs(value) >= float32_is_coarse)
            return fmt::format_to(out, FMT_COMPILE("{}"), double{value});
    }
    return fmt::format_to(out, FMT_COMPILE("{}"), +value);
}

char* format_record(const char* record, const Columns& columns, char delimiter, char* out) {
    for (const Column& column : columns) {
        visit_type(column.type, [&](auto zero) {
            for (std::size_t i = 0; i < column.components; ++i, record += sizeof(zero)) {
                out = format_number(out, load_value<decltype(zero)>(record));
                *out++ = delimiter;
            }
        });
    }
    out[-1] = '\n';
    return out;
}

}  // namespace

void TableSink::add(Column column, Fill fill) {
    fills_.emplace_back(record_size_, std::move(fill));
    record_size_ += column.width();
    columns_.push_back(std::move(column));
}

DataType TableSink::narrowest_coordinates(const Cloud& first) {
    const bool narrow =
        table_details(first).float32_coordinates && std::ranges::all_of(first.xyz, fits_float32);
    return narrow ? DataType::float32 : DataType::float64;
}

void TableSink::add_coordinates(DataType type) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        add({std::string(axis_names[axis]), type},
            [=](const Cloud& cloud, std::size_t begin, std::size_t end, char* target, std::size_t stride) {
                const double* source = &cloud.xyz[3 * begin + axis];
                if (type == DataType::float64)
                    return copy_strided(source, 24, target, stride, 8, end - begin);
                for (std::size_t i = 0; i < end - begin; ++i) {
                    if (!fits_float32(source[3 * i])) {
                        fail(ErrorCode::invalid_argument,
                             "{} does not fit the float32 coordinates of the first batch; clear "
                             "Cloud::details of points that were moved",
                             source[3 * i]);
                    }
                    const auto value = static_cast<float>(source[3 * i]);
                    std::memcpy(target + i * stride, &value, sizeof(value));
                }
            });
    }
}

void TableSink::add_field(const Cloud& first, std::size_t index) {
    const Field& layout = first.fields[index];
    const bool scaled = layout.scale != 1 || layout.offset != 0;
    const Column column{layout.name, scaled ? DataType::float64 : layout.type, layout.components};
    add(column, [=, width = column.width()](const Cloud& cloud, std::size_t begin, std::size_t end,
                                            char* target, std::size_t stride) {
        const Field& field = cloud.fields[index];
        if (!scaled)
            return copy_strided(&field.bytes[begin * width], width, target, stride, width, end - begin);
        for (std::size_t row = begin; row < end; ++row, target += stride) {
            for (std::size_t i = 0; i < field.components; ++i) {
                const double value = field.value(row, i);
                std::memcpy(target + i * sizeof(value), &value, sizeof(value));
            }
        }
    });
}

void TableSink::split_components() {
    pack_rows(columns_);  // refuses too many before they are made
    Columns split;
    for (const Column& column : columns_) {
        for (std::size_t i = 0; i < column.components; ++i) {
            split.push_back(
                {column.components == 1 ? column.name : fmt::format("{}_{}", column.name, i), column.type});
        }
    }
    columns_ = std::move(split);
}

std::string TableSink::ascii_word(std::string name) {
    constexpr std::size_t longest = 200;
    name.resize(std::min(name.size(), longest));
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter <= ' ' || letter > '~' || letter == '#'; }, '_');
    return name == "end_header" ? name + '_' : name;
}

void TableSink::clean_names(const std::function<std::string(std::string)>& make_safe) {
    UniqueNames names;
    for (std::size_t i = 3; i < columns_.size(); ++i) {
        std::string& name = columns_[i].name;
        std::string clean = names.claim(name.empty() ? default_column_name(i) : make_safe(name));
        if (clean != name) options_.warn(fmt::format("field '{}' is written as '{}'", excerpt(name), clean));
        name = std::move(clean);
    }
}

void TableSink::warn_of_lost_crs(const Cloud& first) const {
    if (first.crs.name.empty() && first.crs.wkt.empty()) return;
    options_.warn(fmt::format("the CRS ({}) is not stored in this file", excerpt(first.crs.name)));
}

void TableSink::open(const Cloud& first) {
    start(first);
    pack_rows(columns_);
    const std::string longest = header(std::numeric_limits<std::uint64_t>::max(), 0);
    header_size_ = longest.size();
    patches_header_ = longest != header(0, 0);
    if (patches_header_ && !file_.can_overwrite()) {
        spool_.reset(open_spool());
    } else {
        put(longest);
    }
    std::size_t values = 0;
    for (const Column& column : columns_) values += column.components;
    longest_row_ = delimiter_ ? values * longest_number : record_size_;
    const std::size_t affordable = MemoryLimit(options_.memory_limit).share(2) / (piece_bytes + longest_row_);
    pieces_.resize(std::min(8 * host_threads(), affordable));
}

void TableSink::encode(const Cloud& cloud, std::size_t begin, std::size_t end, std::string& out) const {
    std::string binary;
    std::string& records = delimiter_ ? binary : out;
    records.resize((end - begin) * record_size_);
    for (const auto& [offset, fill] : fills_) fill(cloud, begin, end, &records[offset], record_size_);
    if (!delimiter_) return;
    out.resize((end - begin) * longest_row_);
    char* next = out.data();
    for (std::size_t at = 0; at < records.size(); at += record_size_)
        next = format_record(&records[at], columns_, *delimiter_, next);
    out.resize(static_cast<std::size_t>(next - out.data()));
}

void TableSink::put(std::string_view bytes) {
    if (!spool_) return file_.append(std::as_bytes(std::span(bytes)));
    check_spool(std::fwrite(bytes.data(), 1, bytes.size(), spool_.get()) == bytes.size());
}

void TableSink::write(const Cloud& cloud, std::size_t begin, std::size_t end) {
    if (columns_.empty()) open(cloud);
    count_ += end - begin;
    const std::size_t grain = piece_bytes / longest_row_ + 1;
    while (begin < end) {
        const std::size_t rows = std::min(end - begin, grain * pieces_.size());
        parallel_for(rows, grain, [&](std::size_t from, std::size_t to) {
            encode(cloud, begin + from, begin + to, pieces_[from / grain]);
        });
        for (std::size_t piece = 0; piece * grain < rows; ++piece) put(pieces_[piece]);
        begin += rows;
    }
}

void TableSink::finish() {
    if (!patches_header_) return;
    const std::string text = header(count_, header_size_ - header(count_, 0).size());
    if (!spool_) return file_.overwrite(0, std::as_bytes(std::span(text)));

    const auto spool = std::move(spool_);
    check_spool(std::fseek(spool.get(), 0, SEEK_SET) == 0);
    put(text);
    std::string piece(piece_bytes, '\0');
    while (const std::size_t got = std::fread(piece.data(), 1, piece.size(), spool.get())) {
        put({piece.data(), got});
    }
    check_spool(std::ferror(spool.get()) == 0);
}

}  // namespace pointcl::io
