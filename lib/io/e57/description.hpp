#pragma once

#include <string>
#include <vector>

#include <pointcl/pose.hpp>

#include "io/e57/pages.hpp"
#include "io/memory_limit.hpp"

namespace pointcl::io::e57 {

/// Throws past the limit on the fields of a point.
void require_few_fields(std::size_t count);

/// One leaf of a scan's prototype. Its values lie in a bytestream of their own.
struct Stream {
    enum class Kind { integer, scaled_integer, floating, text };

    std::string name;
    Kind kind = Kind::text;
    unsigned bits = 0;  ///< Of one value. An integer that cannot vary takes none.
    std::int64_t minimum = 0;
    double scale = 1;
    double offset = 0;
};

struct Scan {
    std::uint32_t number = 0;  ///< From 1.
    std::uint64_t count = 0;
    Pose pose;
    std::vector<Stream> streams;
    Range packets;
};

/// What the header and the XML say.
struct Description {
    std::vector<Scan> scans;  ///< Only those that have points.
    bool several_scans = false;
    std::size_t images = 0;
    std::string coordinate_metadata;
};

/// Checks that the file has room for every count.
Description read_description(const RegularFile& file, MemoryLimit limit);

}  // namespace pointcl::io::e57
