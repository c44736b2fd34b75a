#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include <pointcl/io.hpp>

namespace pointcl {

/// Each format that keeps details derives its own from this.
struct FormatDetails {
    virtual ~FormatDetails() = default;

    /// Details for a file that also holds the points of another, without loss; null if these will do.
    [[nodiscard]] virtual std::shared_ptr<const FormatDetails> widened_for(const FormatDetails*) const {
        return nullptr;
    }
};

namespace io {

/// One format's side of a Reader. The Reader puts the file's name before the message of any Error and of
/// any warning, and reports progress.
class Source {
public:
    virtual ~Source() = default;
    [[nodiscard]] virtual std::optional<std::uint64_t> size() const = 0;
    [[nodiscard]] virtual std::optional<Box> stated_box() const { return std::nullopt; }
    /// The share of the file that has been read, from 0 to 1.
    [[nodiscard]] virtual double fraction_read() const = 0;
    /// As Reader::read; `max_points` may be far more than the file holds.
    virtual Cloud read(std::size_t max_points) = 0;
    /// Adds further points to what `read` returned. A format that can decode in place saves the copy.
    virtual void read_more(Cloud& cloud, std::size_t max_points) { cloud.append(read(max_points)); }
};

inline void reserve_rows(Cloud& cloud, std::size_t rows) {
    cloud.xyz.reserve(3 * rows);
    for (Field& field : cloud.fields) field.bytes.reserve(rows * field.components * size_of(field.type));
}

/// One format's side of a Writer, which checks that all batches have the same fields.
class Sink {
public:
    virtual ~Sink() = default;
    /// Promises, before any `write`, that all rows will come from one cloud.
    virtual void expect_one_batch() {}
    /// Writes rows [begin, end). Called at least once, perhaps with no rows.
    virtual void write(const Cloud& cloud, std::size_t begin, std::size_t end) = 0;
    virtual void finish() = 0;
};

/// `options.format` is always set, in lower case, and `options.warn` can always be called.
using OpenSource = std::unique_ptr<Source> (*)(const std::filesystem::path& path, const ReadOptions& options);
using OpenSink = std::unique_ptr<Sink> (*)(OutputFile& file, const WriteOptions& options);

struct Format {
    std::string_view extension;  ///< In lower case, without the first dot.
    OpenSource open_source;
    OpenSink open_sink;  ///< Null for a format that is only read.
};

enum class Access { read, write };

/// `extension` is in lower case, without its dot.
bool is_point_format(std::string_view extension);

/// The format that `requested` names, or else the path's extension.
POINTCL_API const Format& find_format(const std::filesystem::path& path, std::string_view requested,
                                      Access access);

}  // namespace io
}  // namespace pointcl
