#include <fmt/core.h>

#include "io/ply/header.hpp"
#include "io/ply/ply.hpp"
#include "io/table/details.hpp"
#include "io/table/table_sink.hpp"

namespace pointcl::io::ply {
namespace {

Columns split_halves(const Columns& columns) {
    Columns split;
    for (const Column& column : columns) {
        if (column.type != DataType::int64 && column.type != DataType::uint64) {
            split.push_back(column);
            continue;
        }
        split.push_back({column.name + std::string(low_half), DataType::uint32});
        split.push_back({column.name + std::string(high_half),
                         column.type == DataType::int64 ? DataType::int32 : DataType::uint32});
    }
    return split;
}

class PlySink final : public TableSink {
public:
    PlySink(OutputFile& file, const WriteOptions& options)
        : TableSink(file, options, options.ascii ? std::optional(' ') : std::nullopt) {}

private:
    void start(const Cloud& first) override {
        add_coordinates(narrowest_coordinates(first));
        for (std::size_t i = 0; i < first.fields.size(); ++i) add_field(first, i);
        split_components();
        columns_ = split_halves(columns_);
        clean_names(ascii_word);
        for (const std::string& comment : table_details(first).ply_comments) comments_ += comment + '\n';
        comments_ += crs_comments("comment", first.crs.wkt);
        if (first.crs.wkt.empty()) warn_of_lost_crs(first);
    }

    [[nodiscard]] std::string header(std::uint64_t count, std::size_t padding) const override {
        std::string text = fmt::format("ply\nformat {} 1.0\ncomment {}{}\n{}element vertex {}\n",
                                       delimiter_ ? "ascii" : "binary_little_endian", signature,
                                       std::string(padding, ' '), comments_, count);
        for (const Column& column : columns_) {
            text += fmt::format("property {} {}\n", type_name(column.type), column.name);
        }
        return text + "end_header\n";
    }

    std::string comments_;
};

}  // namespace

std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options) {
    return std::make_unique<PlySink>(file, options);
}

}  // namespace pointcl::io::ply
