#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

/// E57 files built bit by bit, with no code from the library.
namespace pointcl::test {

/// One leaf of a prototype, and its bytestream.
struct E57Stream {
    std::string xml;
    std::string bytes;
};

E57Stream e57_floats(const std::string& name, const std::vector<double>& values, bool single = false);
/// With `scaling`, such as `scale="0.1"`, they are scaled integers.
E57Stream e57_integers(const std::string& name, const std::vector<std::int64_t>& values, std::int64_t minimum,
                       std::int64_t maximum, const std::string& scaling = {});

struct E57Scan {
    std::uint64_t count = 0;
    std::vector<E57Stream> streams;
    std::string xml;  ///< Beside <points>.

    static E57Scan of(const std::vector<double>& xyz);
};

struct E57File {
    std::vector<E57Scan> scans;
    std::string xml;                ///< Beside <data3D>.
    std::size_t part_bytes = 3000;  ///< What a data packet holds of a stream, at most.
    bool stream_after_stream = false;
    /// May change the XML, or the sections of points, before the file is put together.
    std::function<void(std::string& xml, std::string& sections)> edit;

    [[nodiscard]] std::string bytes() const;
};

}  // namespace pointcl::test
