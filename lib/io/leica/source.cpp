#include <fmt/format.h>

#include "io/leica/header.hpp"
#include "io/leica/leica.hpp"
#include "io/table/table_source.hpp"
#include "io/text/axis_names.hpp"
#include "io/text/dialect.hpp"
#include "io/text/text.hpp"

namespace pointcl::io::leica {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t lines_in_sample = 1000;

bool is_byte(double value) {
    return value >= 0 && value <= 255 && value == static_cast<std::uint8_t>(value);
}

bool is_colour(std::string_view name) {
    return name == "red" || name == "green" || name == "blue";
}

/// What the values of a point mean, where the format says so.
std::optional<Names> standard_names(std::size_t width) {
    if (width != 3 && width != 4 && width != 6 && width != 7) return std::nullopt;
    Names names(axis_names.begin(), axis_names.end());
    if (width % 3 == 1) names.emplace_back("intensity");
    if (width >= 6) names.insert(names.end(), {"red", "green", "blue"});
    return names;
}

/// Many a .pts is plain delimited text: it has no count, or it names its columns.
bool is_plain_text(std::span<const Line> lines, const Numbers& numbers) {
    text::Cells cells;
    bool counted = false;
    for (const Line& line : lines) {
        numbers.split({text::comment_text(line.text).value_or(line.text)}, cells);
        if (text::find_named_axes({cells.begin(), cells.end()}).found() == 3) return true;
        numbers.split(line, cells);
        if (text::looks_like_point(cells)) break;
        counted = counted || numbers.count(cells);
    }
    return !counted && !lines.empty();
}

class LeicaSource final : public TableSource {
public:
    LeicaSource(InputFile input, const Numbers& numbers, const ReadOptions& options)
        : TableSource(std::move(input), options), numbers_(numbers), ptx_(options.format == "ptx") {
        skip_titles();
        header_ = take_header(input_, numbers_, ptx_);
        choose_columns(find_point() ? width_ : std::max<std::size_t>(3, options.columns.size()));
    }

private:
    enum class Outcome : unsigned char { nothing, missing_return, point };
    /// A PTX record ends with these.
    struct GridPlace {
        std::uint32_t row;
        std::uint32_t column;
        std::uint32_t scan_number;
    };

    void skip_titles() {
        const std::vector<Line>& lines = input_.sample_lines(lines_in_sample);
        text::Cells cells;
        const auto first = std::ranges::find_if(lines, [&](const Line& line) {
            numbers_.split(line, cells);
            return numbers_.count(cells) || text::looks_like_point(cells);
        });
        if (first != lines.begin() && first != lines.end()) input_.skip_through(first[-1]);
    }

    /// Every batch has the same fields, so the first point decides them.
    void choose_columns(std::size_t width) {
        names_ = options_.columns;
        if (!names_.empty()) check_column_names(names_, max_values_per_point);
        const std::optional<Names> standard = standard_names(width);
        standard_ = names_.empty() && standard && (width < 6 || sample_ends_in_colours());
        if (names_.empty()) names_ = standard_ ? *standard : *standard_names(3);
        while (names_.size() < width) names_.push_back(default_column_name(names_.size()));
        for (const std::string& name : names_) {
            columns_.push_back({name, standard_ && is_colour(name) ? DataType::uint8 : DataType::float64});
        }
        axes_ = find_axes(columns_);
        for (const std::string_view name :
             {std::string_view("row"), std::string_view("column"), scan_number_name}) {
            if (ptx_) columns_.push_back({std::string(name), DataType::uint32});
        }
        record_size_ = pack_rows(columns_);
        set_columns(columns_);
    }

    /// Some programs put normals, or the intensity, where colours belong.
    bool sample_ends_in_colours() {
        text::Cells cells;
        for (const Line& line : input_.sample_lines(lines_in_sample)) {
            numbers_.split(line, cells);
            if (cells.size() == 1) break;
            if (cells.size() != width_) continue;
            for (const std::string_view cell : std::span(cells).last(3)) {
                if (!is_byte(numbers_.parse(cell).value_or(0))) return false;
            }
        }
        return true;
    }

    /// Finds the column for each value of this scan's points. A later scan may have others than the first.
    void map_values() {
        const Names names = standard_ ? standard_names(width_).value_or(*standard_names(3)) : names_;
        if (!standard_ && width_ <= std::ranges::max(axes_)) check_column_names(names_, width_);
        for (std::size_t i = 0; i < width_; ++i) {
            const auto found = standard_
                                   ? std::ranges::find(names_, i < names.size() ? names[i] : "")
                                   : names_.begin() + static_cast<std::ptrdiff_t>(std::min(i, names_.size()));
            const bool kept = found != names_.end() && *found != skipped_name;
            targets_.push_back(kept ? &columns_[static_cast<std::size_t>(found - names_.begin())] : nullptr);
        }
        if (width_ == names_.size() || options_.coordinates_only || std::exchange(warned_of_width_, true))
            return;
        options_.warn(
            fmt::format("the points under line {} have {} values, but the columns are {}: a value without a "
                        "column is not "
                        "read unless --columns names it, and a column without a value gets 0",
                        header_.line, width_, excerpt(fmt::to_string(fmt::join(names_, ",")))));
    }

    [[nodiscard]] bool is_missing_return(const text::Cells& cells) const {
        const auto is_zero = [&](std::string_view cell) { return numbers_.parse(cell) == 0.0; };
        return ptx_ && cells.size() >= 3 && std::all_of(cells.begin(), cells.begin() + 3, is_zero);
    }

    void require_whole_scan(std::string_view problem) const {
        if (taken_ >= header_.count) return;
        fail(ErrorCode::invalid_data, "{} after {} of the {} points that line {} counts", problem, taken_,
             header_.count, header_.line);
    }

    /// Passes headers and whatever else is no point. Returns false at the end of the file.
    bool find_point() {
        text::Cells cells;
        while (true) {
            const std::vector<Line>& lines = input_.peek_lines(1);
            if (lines.empty()) break;
            const Line line = lines.front();
            numbers_.split(line, cells);
            const bool counted_all = taken_ >= header_.count;
            if (numbers_.count(cells) || (ptx_ && counted_all && !cells.empty())) {
                require_whole_scan(fmt::format("line {}: the scan is cut short", line.number));
                header_ = take_header(input_, numbers_, ptx_);
                ++scan_number_;
                taken_ = width_ = 0;
                targets_.clear();
            } else if (cells.empty() || is_missing_return(cells)) {
                taken_ += cells.empty() ? 0 : 1;
                input_.skip_through(line);
            } else {
                if (width_ == 0) width_ = std::max<std::size_t>(cells.size(), 3);
                require_few_values(width_);
                if (counted_all && !std::exchange(warned_of_surplus_, true)) {
                    options_.warn(fmt::format(
                        "line {} and on are beyond the {} points that line {} counts, and are read too",
                        line.number, header_.count, header_.line));
                }
                return true;
            }
        }
        require_whole_scan("the file is cut short: it ends");
        return false;
    }

    /// Lines that belong to this scan. Past its count, only a look at each can tell.
    std::span<const Line> next_lines(std::size_t wanted) {
        const bool counted = taken_ < header_.count;
        const std::uint64_t likely = counted ? header_.count - taken_ : taken_ - header_.count + 1;
        const std::span lines(
            input_.peek_lines(lines_in_block(std::min<std::uint64_t>(wanted, likely), record_size_)));
        if (counted) return lines;
        text::Cells cells;
        return {lines.begin(), std::ranges::find_if(lines, [&](const Line& line) {
                    numbers_.split(line, cells);
                    return numbers_.count(cells).has_value();
                })};
    }

    bool append_block(Cloud& cloud, std::size_t wanted) override {
        if (!find_point()) return false;
        if (targets_.empty()) map_values();
        const std::span<const Line> lines = next_lines(wanted);
        block_.assign(lines.size() * record_size_, 0);
        std::vector<Outcome> outcomes(lines.size());
        for_line_pieces(lines.size(), [&](std::size_t begin, std::size_t end) {
            text::Cells cells;
            for (std::size_t i = begin; i < end; ++i)
                outcomes[i] = parse(lines[i], cells, &block_[i * record_size_]);
        });
        char* record = block_.data();
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (outcomes[i] == Outcome::point) {
                std::memmove(record, &block_[i * record_size_], record_size_);
                record += record_size_;
                if (ptx_) store_grid_place(record - sizeof(GridPlace));
            }
            taken_ += outcomes[i] == Outcome::nothing ? 0 : 1;
        }
        input_.skip_through(lines.back());
        decoder_.append(block_.data(), 0, static_cast<std::size_t>(record - block_.data()) / record_size_,
                        cloud);
        return true;
    }

    void store_grid_place(char* target) const {
        const GridPlace place{static_cast<std::uint32_t>(taken_ % header_.rows),
                              static_cast<std::uint32_t>(taken_ / header_.rows), scan_number_};
        std::memcpy(target, &place, sizeof(place));
    }

    Outcome parse(const Line& line, text::Cells& cells, char* record) const {
        numbers_.split(line, cells);
        if (cells.empty()) return Outcome::nothing;
        if (is_missing_return(cells)) return Outcome::missing_return;
        if (cells.size() != width_) {
            fail(ErrorCode::invalid_data,
                 "line {}: '{}' has {} values, but should be one of the {} points of {} values that line {} "
                 "counts",
                 line.number, excerpt(line.text), cells.size(), header_.count, width_, header_.line);
        }
        for (std::size_t i = 0; i < width_; ++i) {
            const Column* column = targets_[i];
            if (!column) continue;
            const double value = numbers_.require(line, cells[i]);
            if (column->type == DataType::float64) {
                std::memcpy(record + column->offset, &value, sizeof(value));
            } else if (is_byte(value)) {
                record[column->offset] = static_cast<char>(static_cast<std::uint8_t>(value));
            } else {
                fail(ErrorCode::invalid_data,
                     "line {}: {} is '{}', not 0 to 255; --columns allows any number", line.number,
                     column->name, excerpt(cells[i]));
            }
        }
        if (ptx_) apply_pose(record);
        return Outcome::point;
    }

    void apply_pose(char* record) const {
        Vector3 point{};
        for (std::size_t i = 0; i < 3; ++i) point[i] = load_value<double>(record + columns_[axes_[i]].offset);
        point = header_.pose.apply(point);
        for (std::size_t i = 0; i < 3; ++i)
            std::memcpy(record + columns_[axes_[i]].offset, &point[i], sizeof(double));
    }

    Numbers numbers_;
    bool ptx_;
    Names names_;
    bool standard_ = false;  // values go to columns by their meaning, not by their place
    Columns columns_;
    std::array<std::size_t, 3> axes_{};
    std::size_t record_size_ = 0;
    bool warned_of_width_ = false;
    bool warned_of_surplus_ = false;

    // Of the present scan:
    Header header_;
    std::uint32_t scan_number_ = 1;
    std::uint64_t taken_ = 0;
    std::size_t width_ = 0;               // 0 until its first point
    std::vector<const Column*> targets_;  // for each value; null leaves it out
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    InputFile input(path);
    input.keep_to(MemoryLimit(options.memory_limit));
    input.start_text();
    text::refuse_other_formats(input);
    const std::vector<Line>& sample = input.sample_lines(lines_in_sample);
    Names doubts;  // the reader of plain text would give them again
    const Numbers numbers(sample, [&](const std::string& message) { doubts.push_back(message); });
    if (options.format == "pts" && is_plain_text(sample, numbers))
        return text::open_input(std::move(input), options);
    std::ranges::for_each(doubts, options.warn);
    return std::make_unique<LeicaSource>(std::move(input), numbers, options);
}

}  // namespace pointcl::io::leica
