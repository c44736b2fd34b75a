#include "io/table/table_sink.hpp"
#include "io/text/cells.hpp"
#include "io/text/text.hpp"

namespace pointcl::io::text {
namespace {

char delimiter_of(std::string_view format) {
    if (format == "csv") return ',';
    return format == "tsv" ? '\t' : blanks;
}

/// A name that no program splits, whichever delimiter it assumes, and that no spreadsheet runs as a formula.
std::string plain_heading(std::string name, char delimiter) {
    for (char& letter : name) {
        const bool splits = std::string_view(",;|\"#").find(letter) != std::string_view::npos;
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == 0x7F;
        if (splits || control || (letter == ' ' && delimiter == blanks)) letter = '_';
    }
    if (name.back() == ' ') name.back() = '_';
    const bool leads_badly = std::string_view("=+-@([ ").find(name[0]) != std::string_view::npos;
    // A spreadsheet that splits at spaces would start a new cell there.
    for (std::size_t at = 1; at < name.size(); ++at) {
        if (name[at - 1] == ' ' && std::string_view("=+-@").find(name[at]) != std::string_view::npos) {
            name[at - 1] = '_';
        }
    }
    return leads_badly || is_number(name) ? '_' + name : name;
}

class TextSink final : public TableSink {
public:
    TextSink(OutputFile& file, const WriteOptions& options)
        : TableSink(file, options, delimiter_of(options.format)) {}

private:
    void start(const Cloud& first) override {
        add_coordinates(DataType::float64);
        for (std::size_t i = 0; i < first.fields.size(); ++i) add_field(first, i);
        split_components();
        clean_names([&](std::string name) { return plain_heading(std::move(name), *delimiter_); });
        warn_of_lost_crs(first);
    }

    /// Readers of blank-separated text expect numbers alone, so there the header is a comment, and only
    /// written where there are fields to name.
    [[nodiscard]] std::string header(std::uint64_t /*count*/, std::size_t /*padding*/) const override {
        if (delimiter_ == blanks && columns_.size() == 3) return "";
        std::string text = delimiter_ == blanks ? "# " : "";
        for (const Column& column : columns_) text += column.name + *delimiter_;
        text.back() = '\n';
        return text;
    }
};

}  // namespace

std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options) {
    return std::make_unique<TextSink>(file, options);
}

}  // namespace pointcl::io::text
