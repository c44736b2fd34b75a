#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "io/memory_limit.hpp"

namespace pointcl::io {

constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

struct Line {
    std::string_view text;     ///< Without its LF, CRLF or CR.
    std::uint64_t number = 0;  ///< From 1.
};

/// A file, a pipe or standard input ("-"), read through one buffer as bytes or as lines.
/// A view that it returns lasts until the next call that reads.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& path);
    InputFile(InputFile&&) noexcept;
    ~InputFile();

    /// Unknown for a pipe.
    [[nodiscard]] std::optional<std::uint64_t> remaining() const;
    [[nodiscard]] std::uint64_t position() const { return position_; }
    [[nodiscard]] double fraction_read() const;

    /// The next `count` bytes, or fewer at the end. The buffer grows only as bytes really arrive.
    std::string_view peek(std::size_t count);
    /// These three throw if the file ends first.
    std::string_view take(std::size_t count);
    void skip(std::uint64_t count);
    /// Copies bytes that lie `ahead` of the position. A pipe has to be held in memory up to there.
    void copy_ahead(std::uint64_t ahead, std::size_t count, char* target);

    /// Throws unless `count` items of `bytes_each` can still follow.
    void require_room(std::uint64_t count, std::uint64_t bytes_each, std::string_view items) const;

    /// Scales the text that `peek_lines` reads ahead.
    void keep_to(MemoryLimit limit) { text_block_ = limit.share(8, usual_text_block); }

    /// Drops a byte-order mark. After that of UTF-16, the rest arrives as UTF-8.
    void start_text();

    /// Whether a line break after this text is part of the row, as in a quoted cell.
    using Continues = bool (*)(std::string_view text);

    /// Up to `count` next lines that are not blank, and none only at the end.
    const std::vector<Line>& peek_lines(std::size_t count, Continues continues = nullptr);
    /// As `peek_lines`, but the same lines under any memory limit, so that they can decide a layout.
    const std::vector<Line>& sample_lines(std::size_t count, Continues continues = nullptr);
    /// Moves past one of the lines that `peek_lines` last returned.
    void skip_through(const Line& line);
    std::optional<Line> take_line();
    /// Throws at the end of the file and past `max_header_bytes`.
    Line take_header_line();

private:
    class Stream;

    static constexpr std::size_t usual_text_block = 2 * max_line_bytes;

    [[nodiscard]] std::string_view buffered() const { return {buffer_.data() + begin_, end_ - begin_}; }
    void advance(std::size_t count);
    void split_lines(std::size_t count, Continues continues);

    std::unique_ptr<Stream> stream_;
    std::vector<char> buffer_;
    std::size_t text_block_ = usual_text_block;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    bool ended_ = false;
    std::uint64_t position_ = 0;
    std::uint64_t lines_passed_ = 0;
    std::vector<Line> lines_;
};

}  // namespace pointcl::io
