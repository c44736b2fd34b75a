#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <pointcl/io.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace pointcl::test {

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

/// Collects warnings, one a line.
struct Notices {
    std::string text;

    io::Warn sink() {
        return [this](const std::string& message) { text += message + '\n'; };
    }
    [[nodiscard]] bool hold(std::string_view words) const { return text.find(words) != std::string::npos; }
};

/// Adds a small file to the fuzzers' seeds, where POINTCL_FUZZ_SEEDS names a folder for them.
inline void keep_as_seed(std::string_view name, std::string_view content) {
    const char* seeds = std::getenv("POINTCL_FUZZ_SEEDS");
    if (!seeds || content.size() > 16384) return;
    std::string format(name.substr(name.rfind('.') + 1));
    if (format == "xyz" || format == "txt" || format == "tsv") format = "csv";
    const std::filesystem::path folder = std::filesystem::path(seeds) / format;
    create_directories(folder);
    std::ofstream(folder / std::to_string(std::hash<std::string_view>{}(content)), std::ios::binary)
        << content;
}

/// Reads `content` as a file of that name.
inline Cloud read_as(std::string_view name, std::string_view content, const io::ReadOptions& options = {}) {
    const TempFolder folder;
    keep_as_seed(name, content);
    return io::read(folder.save(name, content), options);
}

/// The bytes of `cloud` as a file of that name.
inline std::string written_as(std::string_view name, const Cloud& cloud,
                              const io::WriteOptions& options = {}) {
    const TempFolder folder;
    io::write(folder / name, cloud, options);
    return load(folder / name);
}

template <class... Values>
std::string little_endian(Values... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof(values)) + ...);
}

template <class... Values>
std::string big_endian(Values... values) {
    const auto reversed = [](const std::string& bytes) { return std::string(bytes.rbegin(), bytes.rend()); };
    return (reversed(little_endian(values)) + ...);
}

inline Names field_names(const Cloud& cloud) {
    Names names;
    for (const Field& field : cloud.fields) names.push_back(field.name);
    return names;
}

/// What a field's values mean, row after row.
inline Numbers field_values(const Cloud& cloud, std::string_view name) {
    const Field* field = cloud.find(name);
    REQUIRE_MESSAGE(field != nullptr, name);
    Numbers values;
    for (std::size_t row = 0; row < field->size(); ++row) {
        for (std::size_t i = 0; i < field->components; ++i) values.push_back(field->value(row, i));
    }
    return values;
}

/// Batches of 1, 2 and 3 points must add up to the whole file.
inline void check_batches_agree(const std::string& name, const std::string& content) {
    const TempFolder folder;
    const std::string whole = written_as("a.csv", read_as(name, content));
    for (const std::size_t size : {1, 2, 3}) {
        io::Reader reader(folder.save(name, content));
        Cloud all = reader.read(size);
        CHECK(all.size() == size);
        for (Cloud batch = reader.read(size); batch.size() > 0; batch = reader.read(size)) all.append(batch);
        CHECK(written_as("a.csv", all) == whole);
    }
}

/// Every shorter start of the file must be refused, by name. `allowed` lists the lengths that are valid
/// files.
inline void check_every_cut_is_refused(const std::string& name, const std::string& content,
                                       const std::vector<std::size_t>& allowed = {}) {
    const TempFolder folder;
    CHECK(read_as(name, content).size() > 0);
    for (std::size_t length = 0; length < content.size(); ++length) {
        if (std::ranges::count(allowed, length) > 0) continue;
        CAPTURE(length);
        CHECK_THROWS_WITH_AS(io::read(folder.save(name, content.substr(0, length))),
                             doctest::Contains(name.c_str()), Error);
    }
}

}  // namespace pointcl::test
