#include "io/leica/header.hpp"

namespace pointcl::io::leica {
namespace {

class HeaderLines {
public:
    HeaderLines(InputFile& input, const Numbers& numbers) : input_(input), numbers_(numbers) {}

    [[nodiscard]] std::uint64_t line() const { return line_.number; }

    std::uint64_t take_count(std::string_view meaning, std::uint64_t most) {
        take();
        const std::optional<std::uint64_t> count = numbers_.count(cells_);
        if (!count || *count > most) refuse(meaning);
        return *count;
    }

    /// A row of the matrix has a fourth number, which must be `last`: else it is transposed, or no pose.
    Vector3 take_vector(std::string_view meaning, std::optional<double> last = std::nullopt) {
        take();
        if (cells_.size() != (last ? 4 : 3)) refuse(meaning);
        if (last && !(std::abs(numbers_.require(line_, cells_[3]) - *last) < 1e-6)) refuse(meaning);
        Vector3 values{};
        for (std::size_t i = 0; i < 3; ++i) {
            values[i] = numbers_.require(line_, cells_[i]);
            if (!std::isfinite(values[i])) refuse(meaning);
        }
        return values;
    }

private:
    void take() {
        do {
            const std::optional<Line> line = input_.take_line();
            if (!line) fail(ErrorCode::invalid_data, "the file is cut short inside the header of a scan");
            line_ = *line;
            numbers_.split(line_, cells_);
        } while (cells_.empty());
    }

    [[noreturn]] void refuse(std::string_view meaning) const {
        fail(ErrorCode::invalid_data, "line {}: '{}' is not {}", line_.number, excerpt(line_.text), meaning);
    }

    InputFile& input_;
    const Numbers& numbers_;
    Line line_;
    text::Cells cells_;
};

}  // namespace

Header take_header(InputFile& input, const Numbers& numbers, bool ptx) {
    HeaderLines lines(input, numbers);
    Header header;
    header.count = ptx ? lines.take_count("a scan's number of columns", UINT32_MAX)
                       : lines.take_count("a number of points", UINT64_MAX);
    header.line = lines.line();
    if (ptx) {
        header.rows = lines.take_count("a scan's number of rows", UINT32_MAX);
        header.count *= header.rows;
        // The matrix alone places the points; it differs from these four under a user's coordinate system.
        for (int i = 0; i < 4; ++i) lines.take_vector("the scanner's position or axis, of 3 numbers");
        for (std::size_t column = 0; column < 3; ++column) {
            const Vector3 axis = lines.take_vector("a matrix row of 3 numbers and a 0", 0);
            for (std::size_t row = 0; row < 3; ++row) header.pose.rotation[row][column] = axis[row];
        }
        header.pose.translation = lines.take_vector("a matrix row of 3 numbers and a 1", 1);
    }
    constexpr std::size_t shortest_point = std::string_view("1 2 3").size();
    input.require_room(header.count, shortest_point, "points");
    return header;
}

}  // namespace pointcl::io::leica
