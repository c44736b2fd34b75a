#pragma once

#include <exception>
#include <vector>

#include "core/parallel.hpp"
#include "io/format.hpp"
#include "io/table/columns.hpp"
#include "io/table/details.hpp"
#include "io/table/input_file.hpp"

namespace pointcl::io {

/// The base of every Source whose points are rows of a table, read block by block.
class TableSource : public Source {
public:
    [[nodiscard]] std::optional<std::uint64_t> size() const override { return total_; }
    [[nodiscard]] double fraction_read() const override;
    Cloud read(std::size_t max_points) override;
    void read_more(Cloud& cloud, std::size_t max_points) override;

protected:
    TableSource(InputFile input, const ReadOptions& options)
        : input_(std::move(input)), options_(options), limit_(options.memory_limit) {
        input_.keep_to(limit_);
    }

    /// Says where the values lie in a block, once the header is known.
    void set_columns(const Columns& columns, bool big_endian = false, TableDetails details = {});

    /// Adds up to `wanted` rows, perhaps none. Returns false at the end of the data.
    virtual bool append_block(Cloud& cloud, std::size_t wanted) = 0;
    /// Called once, after the last point.
    virtual void finish() {}

    /// At most `wanted`, and few enough that a block of them stays in the cache.
    static std::size_t rows_in_block(std::size_t wanted, std::size_t record_size);
    /// As above, but enough to keep all cores parsing.
    [[nodiscard]] std::size_t lines_in_block(std::size_t wanted, std::size_t record_size) const;

    /// `append_block` for packed binary records.
    bool append_binary(Cloud& cloud, std::size_t wanted, std::size_t record_size);
    /// `append_block` for lines that hold the words of `stored` in order, as in PLY and PCD.
    bool append_words(Cloud& cloud, std::size_t wanted, const Columns& stored);
    /// Makes coordinates float64 where the first lines show that float32 would drop digits that matter.
    void widen_coordinates(Columns& stored);
    /// Warns of text that follows the last row that the header counts.
    void warn_of_further_lines();

    /// Calls body(begin, end) on all cores. Of several errors, that of the earliest line is thrown.
    template <class Body>
    static void for_line_pieces(std::size_t count, const Body& body) {
        constexpr std::size_t grain = 1024;
        std::vector<std::exception_ptr> errors(count / grain + 1);
        parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
            try {
                body(begin, end);
            } catch (const Error&) {
                errors[begin / grain] = std::current_exception();
            }
        });
        for (const std::exception_ptr& error : errors) {
            if (error) std::rethrow_exception(error);
        }
    }

    InputFile input_;
    const ReadOptions& options_;
    MemoryLimit limit_;
    RecordDecoder decoder_;
    Crs crs_;
    std::optional<std::uint64_t> total_;
    std::uint64_t done_ = 0;
    std::vector<char> block_;

private:
    std::shared_ptr<const TableDetails> details_;
    bool finished_ = false;
};

}  // namespace pointcl::io
