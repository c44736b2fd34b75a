#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/las/columns.hpp"
#include "io/las/metadata.hpp"

namespace pointcl::io::las {

/// A column after the standard part of a point record.
struct Extra {
    Column column;
    Bytes descriptor;  ///< Empty for bytes that the file does not describe.
};

/// The extra columns of a file, which cover its records to the last byte.
std::vector<Extra> read_extras(const Metadata& las, const Warn& warn);

/// The most components that one descriptor can give a field of this type.
std::size_t max_components(DataType type);

Bytes describe(const Field& field);

/// Makes the extra-bytes VLR describe these columns. It stays untouched if it already does.
void write_extras(Metadata& las, const std::vector<Extra>& extras);

/// Hands out names that fit a descriptor and differ from each other and from the standard fields.
class ExtraNames {
public:
    explicit ExtraNames(int format);
    /// The name itself if it is free, or else with "_extra", "_extra2" and so on.
    std::string take(const std::string& name);

    static constexpr std::size_t max_size = 32;

private:
    std::set<std::string> taken_{"x", "y", "z", "X", "Y", "Z"};
};

}  // namespace pointcl::io::las
