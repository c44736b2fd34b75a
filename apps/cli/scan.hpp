#pragma once

#include "run.hpp"

namespace cli {

/// A point file in memory, with what turns its coordinates into lengths.
struct Scan {
    Path path;
    pointcl::Cloud cloud;
    pointcl::Extent extent;
    pointcl::io::Units units;

    [[nodiscard]] pointcl::PointView lengths() const { return cloud.points().scaled(units.scale); }
};

Scan read_scan(Run& run, const Path& path, bool with_fields);

/// Throws unless the two can be measured against each other.
void require_same_units(const Scan& one, const Scan& other);

/// Puts the counts and the unit into the report.
void report_points(Run& run, const pointcl::Index& index, const pointcl::io::Units& units);

/// The extension that picks an output's format, in lower case and without its dot.
std::string format_of(const Path& path, const std::string& given = {});

/// Writes an array into a .npy file, and commits it.
template <class T>
void write_npy(pointcl::io::OutputFile file, const std::vector<T>& values, const pointcl::Shape& shape) {
    pointcl::io::write_npy_header(file, pointcl::data_type_of<T>(), shape);
    file.append(std::as_bytes(std::span(values)));
    file.commit();
}

}  // namespace cli
