#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <pointcl/cloud.hpp>
#include <pointcl/error.hpp>
#include <pointcl/export.hpp>
#include <pointcl/progress.hpp>

/// Point files. Nothing here needs OpenCL. The path "-" is standard input or output.
namespace pointcl::io {

/// Receives what a user should know but that does not stop the work. The text names the file.
using Warn = std::function<void(const std::string& message)>;

struct ReadOptions {
    std::string format;                ///< An extension without its dot; by default the path's own.
    std::vector<std::string> columns;  ///< Names for the columns of text, .npy or .bin; "_" skips one.
    bool coordinates_only = false;     ///< Leaves the fields out, which is faster.
    Warn warn;
    Progress progress;
    /// About the most bytes that a Reader holds beside its batch, from 2 MiB up; 0 for no limit. A file
    /// that must be held whole, and is larger, is refused with ErrorCode::out_of_memory.
    std::size_t memory_limit = 0;
};

struct WriteOptions {
    std::string format;  ///< An extension without its dot; by default the path's own.
    bool ascii = false;  ///< Writes PLY and PCD as text.
    /// The box of all the points to come. With it, a Writer can choose a LAS scale and offset that fit
    /// every batch; without it, the first batch decides.
    std::optional<Box> bounds;
    Warn warn;
    Progress progress;
    /// About the most bytes that a Writer holds beside its batch, from 2 MiB up; 0 for no limit.
    std::size_t memory_limit = 0;
};

/// Reads a file batch by batch, in bounded memory.
class POINTCL_API Reader {
public:
    explicit Reader(const std::filesystem::path& path, const ReadOptions& options = {});
    Reader(Reader&&) noexcept;
    Reader& operator=(Reader&&) noexcept;
    ~Reader();

    /// The number of points, where the format states it.
    [[nodiscard]] std::optional<std::uint64_t> size() const;

    /// The box that a LAS or LAZ header claims, unless it is no box at all. The points may lie outside it.
    [[nodiscard]] std::optional<Box> stated_box() const;

    /// Up to `max_points` further points, and none only at the end. Every batch, an empty one too, has
    /// the same fields and CRS.
    Cloud read(std::size_t max_points);

    /// The same, added to a cloud that is empty or came from this Reader. It reuses the cloud's memory.
    void read_into(Cloud& cloud, std::size_t max_points);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// Writes a file batch by batch. Nothing appears at the path before `commit`.
class POINTCL_API Writer {
public:
    explicit Writer(const std::filesystem::path& path, const WriteOptions& options = {});
    Writer(Writer&&) noexcept;
    Writer& operator=(Writer&&) noexcept;
    ~Writer();

    /// The first batch fixes the fields and the CRS.
    void write(const Cloud& batch);
    void commit();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

POINTCL_API Cloud read(const std::filesystem::path& path, const ReadOptions& options = {});
POINTCL_API void write(const std::filesystem::path& path, const Cloud& cloud,
                       const WriteOptions& options = {});

/// Throws what a Writer would for an unknown format or an unwritable place, so that a program can refuse
/// before it does long work.
POINTCL_API void check_writable(const std::filesystem::path& path, const WriteOptions& options = {});

/// A file that replaces its path whole on `commit`, or leaves no trace.
class POINTCL_API OutputFile {
public:
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(OutputFile&&) noexcept;
    OutputFile& operator=(OutputFile&&) noexcept;
    ~OutputFile();

    void append(std::span<const std::byte> bytes);
    /// Replaces bytes that were appended before. Standard output does not allow it.
    void overwrite(std::uint64_t offset, std::span<const std::byte> bytes);
    /// False for standard output, a pipe or a device, which get their bytes as they come.
    [[nodiscard]] bool can_overwrite() const;
    [[nodiscard]] std::uint64_t size() const;
    void commit();

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

/// Starts a NumPy .npy file; the values follow by `append`, in C order.
POINTCL_API void write_npy_header(OutputFile& file, DataType type, std::span<const std::size_t> shape);

struct FloatArray {
    std::vector<std::size_t> shape;
    std::vector<float> values;  ///< In C order.
};

/// Reads a .npy file of any shape, and narrows its numbers. The memory limit covers the result.
POINTCL_API FloatArray read_npy(const std::filesystem::path& path, const ReadOptions& options = {});

/// How a cloud's coordinates become lengths.
struct Units {
    Vector3 scale{1, 1, 1};  ///< For PointView::scaled.
    bool metres = false;     ///< False when nothing gives a unit, so lengths stay in the data's own.
};

/// The units of points that lie in `box`. A non-empty `unit` ("m", "cm", "mm", "ft", "us-ft", or a
/// horizontal and a vertical one, such as "m,ft") overrides the CRS. Throws if the points are in degrees.
POINTCL_API Units resolve_units(const Crs& crs, const Box& box, const std::string& unit = {},
                                const Warn& warn = {});

}  // namespace pointcl::io
