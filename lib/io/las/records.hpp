#pragma once

#include <memory>

#include "io/las/metadata.hpp"
#include "io/memory_limit.hpp"

namespace pointcl::io::las {

/// Gives the raw point records of a file, in order.
class RecordReader {
public:
    virtual ~RecordReader() = default;
    /// At least one further record, and about `wanted` if a bounded buffer allows. They last until the next
    /// call. The file must have some left.
    virtual ByteSpan next(std::size_t wanted) = 0;
};

/// Compresses raw point records into a file.
class LazWriter {
public:
    virtual ~LazWriter() = default;
    /// The VLR that tells readers how the points are compressed.
    [[nodiscard]] virtual Record description() const = 0;
    virtual void write(ByteSpan records) = 0;
    virtual void finish() = 0;
};

// In a build without LASzip, these three throw an error that says what to install.
void require_laszip();
std::unique_ptr<RecordReader> open_laz_reader(const RegularFile& file, const Metadata& las,
                                              const ReadOptions& options);
/// The points start wherever the file ends at the first `write` or `finish`.
std::unique_ptr<LazWriter> open_laz_writer(OutputFile& file, int format, std::size_t record_size,
                                           MemoryLimit limit);

}  // namespace pointcl::io::las
