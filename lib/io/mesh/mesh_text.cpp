#include "io/mesh/mesh_text.hpp"

namespace pointcl::io::mesh {
namespace {

std::string_view without_comment(std::string_view text) {
    const std::size_t mark = text.find('#');
    // Windows programs print NaN as 1.#QNAN, which must not pass for 1.
    if (mark != std::string_view::npos && mark > 0 && text[mark - 1] == '.') return text;
    return text.substr(0, mark);
}

}  // namespace

bool MeshText::next_line() {
    constexpr std::size_t batch_lines = 1024;
    do {
        if (next_ == batch_.size()) {
            if (!batch_.empty()) input_.skip_through(batch_.back());
            batch_ = input_.peek_lines(batch_lines);
            next_ = 0;
            rest_ = {};
            if (batch_.empty()) return false;
        }
        line_ = batch_[next_].number;
        rest_ = trim(without_comment(batch_[next_++].text));
    } while (rest_.empty());
    return true;
}

void MeshText::next_row(std::uint64_t row, std::uint64_t count, std::string_view rows) {
    if (next_line()) return;
    fail(ErrorCode::invalid_data, "the file is cut short: it ends after {} of {} {}", row, count, rows);
}

void MeshText::join_continued_lines() {
    if (!rest_.ends_with('\\')) return;
    const std::uint64_t first_line = line_;
    joined_ = rest_;
    while (joined_.ends_with('\\')) {
        joined_.back() = ' ';
        // After an empty line or a comment, a new statement starts.
        const std::uint64_t following = line_ + 1;
        if (!next_line()) fail(ErrorCode::invalid_data, "the file is cut short after line {}", following - 1);
        if (line_ != following) {
            --next_;
            break;
        }
        joined_ += rest_;
        if (joined_.size() <= max_line_bytes) continue;
        fail(ErrorCode::unsupported, "line {} is continued past the limit of {} bytes", first_line,
             max_line_bytes);
    }
    line_ = first_line;
    rest_ = joined_;
}

void MeshText::warn_of_further_lines(const Builder& mesh) {
    if (!next_line()) return;
    mesh.warn(fmt::format("line {} and on are beyond what the header counts, and are not read", line_));
}

double MeshText::coordinate() {
    const std::string_view text = word();
    std::optional<double> value = parse_number<double>(text);
    if (value) {
        has_decimal_point_ = has_decimal_point_ || text.find('.') != std::string_view::npos;
    } else {
        // Exporters that print in the user's locale write decimal commas.
        std::string with_point(text);
        std::ranges::replace(with_point, ',', '.');
        if (!text.ends_with(',')) value = parse_number<double>(with_point);
        if (!value) return require_number<double>(text, line_, "coordinate");
        has_decimal_comma_ = true;
    }
    if (has_decimal_point_ && has_decimal_comma_) {
        fail(ErrorCode::invalid_data,
             "line {}: '{}' is in doubt, since the file mixes decimal points and commas", line_,
             excerpt(text));
    }
    return *value;
}

}  // namespace pointcl::io::mesh
