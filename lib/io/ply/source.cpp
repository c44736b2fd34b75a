#include "core/visit_type.hpp"
#include "io/lower_case.hpp"
#include "io/ply/header.hpp"
#include "io/ply/ply.hpp"
#include "io/table/table_source.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::ply {
namespace {

bool has_lists(const Element& element) {
    return std::ranges::count(element.properties, 0U, &Column::components) > 0;
}

/// Reads the two halves that our writer makes of a 64-bit integer as one value.
Columns join_halves(Columns columns) {
    for (std::size_t i = 0; i + 1 < columns.size(); ++i) {
        Column& low = columns[i];
        Column& high = columns[i + 1];
        if (!low.name.ends_with(low_half) || low.type != DataType::uint32 || low.length_type) continue;
        const std::string stem = low.name.substr(0, low.name.size() - low_half.size());
        if (high.name != stem + std::string(high_half) || high.width() != 4) continue;
        if (high.type == DataType::float32) continue;
        low.name = stem;
        low.type = high.type == DataType::int32 ? DataType::int64 : DataType::uint64;
        high.name = std::string(skipped_name);
    }
    return columns;
}

class PlySource final : public TableSource {
public:
    PlySource(const std::filesystem::path& path, const ReadOptions& options)
        : TableSource(InputFile(path), options), header_(read_header(input_)) {
        const auto is_vertex = [](const Element& element) { return lower_case(element.name) == "vertex"; };
        vertices_ = std::ranges::find_if(header_.elements, is_vertex);
        if (vertices_ == header_.elements.end())
            fail(ErrorCode::invalid_data, "there is no 'vertex' element");
        for (const Element& element : header_.elements) {
            input_.require_room(element.count, least_row_size(element, header_.ascii),
                                &element == &*vertices_ ? "points" : excerpt(element.name) + " rows");
        }
        std::for_each(header_.elements.begin(), vertices_, [&](const Element& element) { skip(element); });

        total_ = vertices_->count;
        crs_ = header_.crs.crs(options.warn);
        Columns& stored = vertices_->properties;
        if (header_.ascii) widen_coordinates(stored);
        record_size_ = pack_rows(stored);
        TableDetails details;
        details.ply_comments = std::move(header_.comments);
        set_columns(header_.big_endian ? stored : join_halves(stored), header_.big_endian,
                    std::move(details));
        if (!options.coordinates_only) warn_of_what_is_left();
    }

private:
    void warn_of_what_is_left() const {
        for (const Element& element : header_.elements) {
            if (&element == &*vertices_ || element.count == 0) continue;
            options_.warn(fmt::format("only the vertices are read, not the {} rows of element '{}'",
                                      element.count, excerpt(element.name)));
        }
        for (const Column& property : vertices_->properties) {
            if (!property.length_type) continue;
            options_.warn(fmt::format("the vertices' list '{}' is not read", excerpt(property.name)));
        }
    }

    bool append_block(Cloud& cloud, std::size_t wanted) override {
        if (header_.ascii) return append_words(cloud, wanted, vertices_->properties);
        if (!has_lists(*vertices_)) return append_binary(cloud, wanted, record_size_);
        const std::size_t rows = rows_in_block(wanted, record_size_);
        block_.resize(rows * record_size_);
        for (std::size_t row = 0; row < rows; ++row) take_row(*vertices_, &block_[row * record_size_]);
        decoder_.append(block_.data(), 0, rows, cloud);
        return true;
    }

    /// The later elements are passed over only to notice a file that is cut short.
    void finish() override {
        std::for_each(vertices_ + 1, header_.elements.end(), [&](const Element& element) { skip(element); });
        if (header_.ascii) return warn_of_further_lines();
        if (input_.peek(record_size_).size() < record_size_) return;
        options_.warn("the file goes on beyond what its header counts, and the rest is not read");
    }

    /// Passes one binary row, and copies its plain values to `record` unless that is null.
    void take_row(const Element& element, char* record) {
        for (const Column& property : element.properties) {
            if (!property.length_type) {
                const std::string_view value = input_.take(property.width());
                if (record) value.copy(record + property.offset, value.size());
                continue;
            }
            const double length = visit_type(*property.length_type, [&](auto zero) {
                const char* bytes = input_.take(sizeof(zero)).data();
                return static_cast<double>(load_value<decltype(zero)>(bytes, header_.big_endian));
            });
            if (!(length >= 0 && length < 0x1p32)) {
                fail(ErrorCode::invalid_data, "list '{}' has a length of {}", excerpt(property.name), length);
            }
            input_.skip(static_cast<std::uint64_t>(length) * size_of(property.type));
        }
    }

    void skip(const Element& element) {
        if (element.properties.empty()) return;
        if (!header_.ascii && !has_lists(element)) {
            return input_.skip(element.count * least_row_size(element, false));
        }
        for (std::uint64_t row = 0; row < element.count; ++row) {
            if (!header_.ascii) {
                take_row(element, nullptr);
            } else if (!input_.take_line()) {
                fail(ErrorCode::invalid_data, "the file is cut short: it ends after {} of {} '{}' rows", row,
                     element.count, excerpt(element.name));
            }
        }
    }

    Header header_;
    std::vector<Element>::iterator vertices_;
    std::size_t record_size_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    return std::make_unique<PlySource>(path, options);
}

}  // namespace pointcl::io::ply
