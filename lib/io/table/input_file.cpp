#include "io/table/input_file.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "core/fail.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t least_read = std::size_t{1} << 16;
constexpr std::size_t most_breaks_in_a_row = 64;

[[noreturn]] void fail_cut_short() {
    fail(ErrorCode::invalid_data, "the file is cut short");
}

void check_system(bool succeeded) {
    if (!succeeded) fail(ErrorCode::io, "cannot read: {}", std::generic_category().message(errno));
}

/// Searches in short windows, since a file may have no LF or no CR at all.
std::size_t find_break(std::string_view text, std::size_t from) {
    constexpr std::size_t window = 256;
    for (; from < text.size(); from += window) {
        const std::string_view part = text.substr(from, window);
        const std::size_t line_feed = part.find('\n');
        const std::size_t found = std::min(line_feed, part.substr(0, line_feed).find('\r'));
        if (found != std::string_view::npos) return from + found;
    }
    return text.size();
}

std::size_t after_break(std::string_view text, std::size_t at) {
    return std::min(text.size(), at + (text.substr(at).starts_with("\r\n") ? 2 : 1));
}

}  // namespace

class InputFile::Stream {
public:
    explicit Stream(const std::filesystem::path& path)
        : descriptor_(path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
        check_system(descriptor_ >= 0);
        struct stat status {};
        if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return;
        start_ = ::lseek(descriptor_, 0, SEEK_CUR);
        size = static_cast<std::uint64_t>(std::max<off_t>(status.st_size - start_, 0));
    }
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() {
        ::close(descriptor_);
        if (converter_) iconv_close(*converter_);
    }

    /// Returns 0 only at the end.
    std::size_t read(char* target, std::size_t room) {
        if (!converter_) return read_raw(target, room);
        for (char* out = target;;) {
            char* in = utf16_.data();
            std::size_t left = utf16_.size();
            const bool stopped = iconv(*converter_, &in, &left, &out, &room) == static_cast<std::size_t>(-1);
            if (stopped && errno == EILSEQ) fail(ErrorCode::invalid_data, "the text is not valid UTF-16");
            utf16_.erase(0, utf16_.size() - left);
            if (out != target) return static_cast<std::size_t>(out - target);
            utf16_.resize(left + least_read);
            utf16_.resize(left + read_raw(&utf16_[left], least_read));
            if (utf16_.empty()) return 0;
            if (utf16_.size() == left) fail_cut_short();
        }
    }

    void read_at(std::uint64_t offset, std::size_t count, char* target) const {
        const ssize_t got = ::pread(descriptor_, target, count, start_ + static_cast<off_t>(offset));
        check_system(got >= 0);
        if (static_cast<std::size_t>(got) != count) fail_cut_short();
    }

    void convert_from_utf16(std::string_view already_read) {
        iconv_t converter = iconv_open("UTF-8", "UTF-16");
        check_system(reinterpret_cast<std::intptr_t>(converter) != -1);
        converter_ = converter;
        utf16_ = already_read;
    }

    [[nodiscard]] bool converts() const { return converter_.has_value(); }

    std::optional<std::uint64_t> size;

private:
    std::size_t read_raw(char* target, std::size_t room) const {
        ssize_t got = 0;
        do {
            got = ::read(descriptor_, target, room);
        } while (got < 0 && errno == EINTR);
        check_system(got >= 0);
        return static_cast<std::size_t>(got);
    }

    int descriptor_;
    off_t start_ = 0;
    std::optional<iconv_t> converter_;
    std::string utf16_;
};

InputFile::InputFile(const std::filesystem::path& path) : stream_(std::make_unique<Stream>(path)) {}
InputFile::InputFile(InputFile&&) noexcept = default;
InputFile::~InputFile() = default;

std::optional<std::uint64_t> InputFile::remaining() const {
    if (!stream_->size || stream_->converts()) return std::nullopt;
    return *stream_->size - std::min(position_, *stream_->size);
}

double InputFile::fraction_read() const {
    if (stream_->size.value_or(0) == 0) return 0;
    const double bytes = static_cast<double>(position_) * (stream_->converts() ? 2 : 1);
    return std::min(1.0, bytes / static_cast<double>(*stream_->size));
}

void InputFile::advance(std::size_t count) {
    begin_ += count;
    position_ += count;
}

std::string_view InputFile::peek(std::size_t count) {
    while (end_ - begin_ < count && !ended_) {
        if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        end_ -= std::exchange(begin_, 0);
        const std::size_t room = std::clamp(count - end_, least_read, std::max(end_, least_read));
        if (buffer_.size() < end_ + room) buffer_.resize(end_ + room);
        const std::size_t got = stream_->read(&buffer_[end_], buffer_.size() - end_);
        end_ += got;
        ended_ = got == 0;
    }
    return buffered().substr(0, count);
}

std::string_view InputFile::take(std::size_t count) {
    const std::string_view bytes = peek(count);
    if (bytes.size() < count) fail_cut_short();
    advance(count);
    return bytes;
}

void InputFile::skip(std::uint64_t count) {
    if (count > remaining().value_or(count)) fail_cut_short();
    while (count > 0) count -= take(std::min<std::uint64_t>(count, least_read)).size();
}

void InputFile::copy_ahead(std::uint64_t ahead, std::size_t count, char* target) {
    if (remaining()) return stream_->read_at(position_ + ahead, count, target);
    const std::string_view bytes = peek(ahead + count);
    if (bytes.size() < ahead + count) fail_cut_short();
    bytes.copy(target, count, ahead);
}

void InputFile::require_room(std::uint64_t count, std::uint64_t bytes_each, std::string_view items) const {
    const std::uint64_t room = remaining().value_or(std::numeric_limits<std::int64_t>::max());
    if (bytes_each == 0 || count <= room / bytes_each) return;
    fail(ErrorCode::invalid_data, "the file is cut short: its header claims {} {}, but there is room for {}",
         count, items, room / bytes_each);
}

void InputFile::start_text() {
    const std::string_view start = peek(3);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        stream_->convert_from_utf16(buffered());
        end_ = begin_;
        ended_ = false;
    } else if (start == "\xEF\xBB\xBF") {
        advance(3);
    }
}

void InputFile::split_lines(std::size_t count, Continues continues) {
    const std::string_view text = buffered();
    std::uint64_t number = lines_passed_ + 1;
    for (std::size_t start = 0; start < text.size() && lines_.size() < count;) {
        std::size_t end = find_break(text, start);
        std::size_t breaks = 1;
        for (; continues && end < text.size() && continues(text.substr(start, end - start)); ++breaks) {
            if (breaks > most_breaks_in_a_row) break;
            end = find_break(text, after_break(text, end));
        }
        if (end - start > max_line_bytes) {
            fail(ErrorCode::unsupported, "line {} is longer than the limit of {} bytes", number,
                 max_line_bytes);
        }
        if (end + 1 >= text.size() && !ended_) break;  // the line, or its CRLF, may go on
        const std::string_view line = text.substr(start, end - start);
        const std::size_t next = after_break(text, end);
        if (!std::ranges::all_of(line, is_blank)) {
            lines_.push_back({line, number});
        } else if (lines_.empty()) {
            advance(next - start);
            ++lines_passed_;
        }
        number += breaks;
        start = next;
    }
}

const std::vector<Line>& InputFile::peek_lines(std::size_t count, Continues continues) {
    lines_.clear();
    if (count > 1 && end_ - begin_ < text_block_ / 2) peek(text_block_);
    split_lines(count, continues);
    while (lines_.empty() && !ended_) {
        peek(end_ - begin_ + least_read);
        split_lines(count, continues);
    }
    return lines_;
}

const std::vector<Line>& InputFile::sample_lines(std::size_t count, Continues continues) {
    while (peek_lines(count, continues).size() < count && !ended_ && end_ - begin_ < usual_text_block) {
        peek(std::min(2 * (end_ - begin_), usual_text_block));
    }
    return lines_;
}

void InputFile::skip_through(const Line& line) {
    const std::string_view text = buffered();
    lines_passed_ = line.number;
    for (std::size_t at = find_break(line.text, 0); at < line.text.size(); ++lines_passed_) {
        at = find_break(line.text, after_break(line.text, at));
    }
    advance(after_break(text, static_cast<std::size_t>(line.text.data() - text.data()) + line.text.size()));
}

std::optional<Line> InputFile::take_line() {
    if (peek_lines(1).empty()) return std::nullopt;
    skip_through(lines_.front());
    return lines_.front();
}

Line InputFile::take_header_line() {
    const std::optional<Line> line = take_line();
    if (!line) fail(ErrorCode::invalid_data, "the file is cut short inside its header");
    if (position_ > max_header_bytes) {
        fail(ErrorCode::unsupported, "the header is longer than the limit of {} bytes", max_header_bytes);
    }
    return *line;
}

}  // namespace pointcl::io
