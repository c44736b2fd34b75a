#include "io/table/table_source.hpp"

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/table/words.hpp"

namespace pointcl::io {
namespace {

void skip_list(std::string_view& text, std::uint64_t line) {
    const std::string_view length = take_word(text);
    if (length.empty()) return;  // some writers declare a list that they never write
    for (auto left = require_number<std::uint64_t>(length, line, "list length"); left > 0; --left) {
        if (take_word(text).empty()) fail(ErrorCode::invalid_data, "line {} ends inside a list", line);
    }
}

void parse_words(const Line& line, const Columns& columns, char* record) {
    std::string_view text = line.text;
    for (const Column& column : columns) {
        if (column.length_type) skip_list(text, line.number);
        visit_type(column.type, [&](auto zero) {
            for (std::size_t i = 0; i < column.components; ++i) {
                const std::string_view word = take_word(text);
                const auto value = parse_number<decltype(zero)>(word);
                if (value) {
                    std::memcpy(record + column.offset + i * sizeof(zero), &*value, sizeof(zero));
                } else if (column.name != skipped_name) {
                    require_number<decltype(zero)>(word, line.number,
                                                   fmt::format("{} ({})", column.name, name_of(column.type)));
                }
            }
        });
    }
    if (const std::string_view extra = take_word(text); !extra.empty() && !extra.starts_with('#')) {
        fail(ErrorCode::invalid_data, "line {} has more values than the header declares, from '{}' on",
             line.number, excerpt(extra));
    }
}

}  // namespace

double TableSource::fraction_read() const {
    if (total_.value_or(0) == 0) return input_.fraction_read();
    return static_cast<double>(done_) / static_cast<double>(*total_);
}

void TableSource::set_columns(const Columns& columns, bool big_endian, TableDetails details) {
    decoder_ = RecordDecoder(columns, big_endian, options_.coordinates_only);
    details.float32_coordinates = decoder_.has_float32_coordinates();
    details_ = std::make_shared<const TableDetails>(std::move(details));
}

Cloud TableSource::read(std::size_t max_points) {
    Cloud cloud{.fields = decoder_.fields(), .crs = crs_, .details = details_};
    if (total_ && input_.remaining()) {  // the count has been checked against the file's size
        reserve_rows(cloud, std::min<std::uint64_t>(max_points, *total_ - done_));
    }
    read_more(cloud, max_points);
    return cloud;
}

void TableSource::read_more(Cloud& cloud, std::size_t max_points) {
    std::size_t wanted = total_ ? std::min<std::uint64_t>(max_points, *total_ - done_) : max_points;
    bool more = !finished_;
    while (more && wanted > 0) {
        const std::size_t before = cloud.size();
        more = append_block(cloud, wanted);
        wanted -= cloud.size() - before;
        done_ += cloud.size() - before;
    }
    if (finished_ || (more && total_ != done_)) return;
    if (done_ < total_.value_or(0)) {
        fail(ErrorCode::invalid_data, "the file is cut short: it ends after {} of {} points", done_, *total_);
    }
    finished_ = true;
    finish();
}

std::size_t TableSource::rows_in_block(std::size_t wanted, std::size_t record_size) {
    return std::min(wanted, (std::size_t{1} << 17) / record_size + 1);
}

std::size_t TableSource::lines_in_block(std::size_t wanted, std::size_t record_size) const {
    return std::min(wanted, limit_.share(4, std::size_t{1} << 23) / (record_size + 2 * sizeof(Line)) + 1);
}

bool TableSource::append_binary(Cloud& cloud, std::size_t wanted, std::size_t record_size) {
    const std::size_t bytes = input_.peek(rows_in_block(wanted, record_size) * record_size).size();
    if (bytes == 0) return false;
    const std::size_t rows = (bytes + record_size - 1) / record_size;  // so that a partial record throws
    decoder_.append(input_.take(rows * record_size).data(), 0, rows, cloud);
    return true;
}

bool TableSource::append_words(Cloud& cloud, std::size_t wanted, const Columns& stored) {
    const std::size_t record_size = stored.front().stride;
    const std::vector<Line>& lines = input_.peek_lines(lines_in_block(wanted, record_size));
    if (lines.empty()) return false;
    std::vector<Line> rows;
    rows.reserve(lines.size());
    std::ranges::copy_if(lines, std::back_inserter(rows),
                         [](const Line& line) { return line.text[0] != '#'; });
    block_.resize(rows.size() * record_size);
    for_line_pieces(rows.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) parse_words(rows[i], stored, &block_[i * record_size]);
    });
    input_.skip_through(lines.back());
    decoder_.append(block_.data(), 0, rows.size(), cloud);
    return true;
}

void TableSource::widen_coordinates(Columns& stored) {
    const std::array<std::size_t, 3> axes = find_axes(stored);
    Columns wide = stored;
    for (const std::size_t axis : axes) {
        if (wide[axis].type == DataType::float32) wide[axis].type = DataType::float64;
    }
    block_.resize(pack_rows(wide));
    pack_rows(stored);
    if (total_ == 0) return;

    constexpr std::size_t sample = 4096;
    const RecordDecoder decoder(wide, false, true);
    Cloud first;
    for (const Line& line : input_.sample_lines(std::min<std::uint64_t>(sample, total_.value_or(sample)))) {
        if (line.text[0] == '#') continue;
        parse_words(line, wide, block_.data());
        decoder.append(block_.data(), 0, 1, first);
    }
    double largest = 0;  // stays so where a scan starts with missing points, which show nothing
    for (const double value : first.xyz) {
        if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
    }
    if (largest == 0 || largest >= float32_is_coarse) stored = std::move(wide);
}

void TableSource::warn_of_further_lines() {
    if (const std::optional<Line> line = input_.take_line(); line && line->text[0] != '#') {
        options_.warn(
            fmt::format("line {} and on are beyond what the header counts, and are not read", line->number));
    }
}

}  // namespace pointcl::io
