#pragma once

#include <pointcl/data_type.hpp>

#include "io/e57/description.hpp"

namespace pointcl::io::e57 {

/// Reads one bytestream of a scan. Each follows the packets on its own, so streams can be read side by side,
/// and memory does not depend on how far the writer let one run ahead of another.
class ValueReader {
public:
    ValueReader(const RegularFile& file, const Scan& scan, std::size_t stream)
        : pages_(file), scan_(&scan), stream_(stream), next_packet_(scan.packets.begin) {}

    /// Stores the next `count` values as `type`, which must be able to hold them.
    void read(std::size_t count, DataType type, void* target);

private:
    void unpack(std::span<std::uint64_t> values);
    void take_packet();

    Pages pages_;
    const Scan* scan_;
    std::size_t stream_;
    std::uint64_t next_packet_;
    Bytes bytes_;  // padded, so that a whole word can be loaded at any value
    std::size_t next_bit_ = 0;
    std::size_t end_bit_ = 0;
};

}  // namespace pointcl::io::e57
