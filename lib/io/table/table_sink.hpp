#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/format.hpp"
#include "io/table/columns.hpp"

namespace pointcl::io {

/// The base of every Sink that writes a header and then one record, or one line, for each point.
class TableSink : public Sink {
public:
    void write(const Cloud& cloud, std::size_t begin, std::size_t end) final;
    void finish() final;

protected:
    /// With a `delimiter`, the records are written as lines of text.
    TableSink(OutputFile& file, const WriteOptions& options, std::optional<char> delimiter)
        : options_(options), delimiter_(delimiter), file_(file) {}

    /// Lays out the record, through the `add` functions.
    virtual void start(const Cloud& first) = 0;
    /// The header for `count` points, with `padding` spaces at a place where readers ignore them.
    [[nodiscard]] virtual std::string header(std::uint64_t count, std::size_t padding) const = 0;

    /// Fills one column of the records for rows [begin, end). `target` is its place in the first of them.
    using Fill = std::function<void(const Cloud&, std::size_t begin, std::size_t end, char* target,
                                    std::size_t stride)>;

    void add(Column column, Fill fill);
    void add_coordinates(DataType type);
    /// A scaled field becomes float64.
    void add_field(const Cloud& first, std::size_t index);
    /// Declares each component as a column of its own: name_0, name_1 and so on.
    void split_components();
    /// Gives the fields' columns distinct names that `make_safe` has passed.
    void clean_names(const std::function<std::string(std::string)>& make_safe);
    void warn_of_lost_crs(const Cloud& first) const;

    /// float32 only if the source declared it and it loses nothing.
    static DataType narrowest_coordinates(const Cloud& first);
    /// One word of printable ASCII, as PLY and PCD readers need.
    static std::string ascii_word(std::string name);

    const WriteOptions& options_;
    const std::optional<char> delimiter_;
    /// What the header declares. `start` may regroup them, as long as the record's bytes stay in place.
    Columns columns_;

private:
    struct CloseFile {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    void open(const Cloud& first);
    void encode(const Cloud& cloud, std::size_t begin, std::size_t end, std::string& out) const;
    void put(std::string_view bytes);

    OutputFile& file_;
    std::vector<std::pair<std::size_t, Fill>> fills_;  // each with its offset
    std::size_t record_size_ = 0;
    std::size_t longest_row_ = 0;  ///< In the file.
    std::uint64_t count_ = 0;
    std::size_t header_size_ = 0;
    bool patches_header_ = false;
    std::unique_ptr<std::FILE, CloseFile> spool_;  // holds a stream's records until their count is known
    std::vector<std::string> pieces_;
};

}  // namespace pointcl::io
