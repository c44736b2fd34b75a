#include <cmath>

#include <fmt/format.h>

#include "io/copy_strided.hpp"
#include "io/lower_case.hpp"
#include "io/pcd/pcd.hpp"
#include "io/table/crs_comment.hpp"
#include "io/table/details.hpp"
#include "io/table/table_sink.hpp"
#include "io/table/type_letter.hpp"

namespace pointcl::io::pcd {
namespace {

bool is_plain_byte(const Field& field) {
    return field.type == DataType::uint8 && field.scale == 1 && field.offset == 0;
}

/// The fields that go into a packed colour, in the order of its bytes.
struct Colour {
    std::vector<std::size_t> fields;
    bool lossless = true;  ///< If not, the fields are also written as they are.
    double factor = 1;     ///< Brings a value into 0 to 255.
};

/// Files do not say whether their colours run to 1, 255 or 65535.
double factor_to_bytes(const Cloud& cloud, const std::vector<std::size_t>& fields) {
    double largest = 0;
    for (const std::size_t index : fields) {
        for (std::size_t row = 0; row < cloud.size(); ++row) {
            largest = std::max(largest, cloud.fields[index].value(row));
        }
    }
    if (largest == 0 || largest > 255) return 1.0 / 257;
    return largest <= 1 && type_letter(cloud.fields[fields[0]].type) == 'f' ? 255 : 1;
}

std::optional<Colour> find_colour(const Cloud& cloud) {
    Colour colour;
    for (const std::string_view channel : channels) {
        const auto found = std::ranges::find_if(cloud.fields, [&](const Field& field) {
            return lower_case(field.name) == channel && field.components == 1;
        });
        const bool usable = found != cloud.fields.end();
        if (channel == "alpha" && !(usable && colour.lossless && is_plain_byte(*found))) break;
        if (!usable) return std::nullopt;
        colour.fields.push_back(static_cast<std::size_t>(found - cloud.fields.begin()));
        colour.lossless = colour.lossless && is_plain_byte(*found);
    }
    if (!colour.lossless) colour.factor = factor_to_bytes(cloud, colour.fields);
    return colour;
}

void pack(const Colour& colour, const Cloud& cloud, std::size_t begin, std::size_t end, char* target,
          std::size_t stride) {
    for (std::size_t row = 0; row < end - begin; ++row) std::memset(target + row * stride, 0, 4);
    for (const std::size_t index : colour.fields) {
        const Field& field = cloud.fields[index];
        if (colour.lossless) {
            copy_strided(&field.bytes[begin], 1, target, stride, 1, end - begin);
        } else {
            for (std::size_t row = begin; row < end; ++row) {
                const double level = std::min(std::max(0.0, field.value(row) * colour.factor), 255.0);
                target[(row - begin) * stride] = static_cast<char>(std::lround(level));
            }
        }
        ++target;
    }
}

class PcdSink final : public TableSink {
public:
    PcdSink(OutputFile& file, const WriteOptions& options)
        : TableSink(file, options, options.ascii ? std::optional(' ') : std::nullopt) {}

private:
    void start(const Cloud& first) override {
        add_coordinates(narrowest_coordinates(first));
        const std::optional<Colour> colour = find_colour(first);
        for (std::size_t i = 0; i < first.fields.size(); ++i) {
            const bool in_colour = colour && std::ranges::count(colour->fields, i) > 0;
            if (in_colour && i == std::ranges::min(colour->fields)) add_colour(*colour);
            if (!in_colour || !colour->lossless) add_field(first, i);
        }
        clean_names(ascii_word);
        details_ = table_details(first);
        comments_ = crs_comments("#", first.crs.wkt);
        if (first.crs.wkt.empty()) warn_of_lost_crs(first);
    }

    /// PCL's rgb is a float by tradition, but as text only an integer keeps all its bits.
    void add_colour(const Colour& colour) {
        const bool alpha = colour.fields.size() == 4;
        add({alpha ? "rgba" : "rgb", alpha || delimiter_ ? DataType::uint32 : DataType::float32},
            std::bind_front(pack, colour));
    }

    [[nodiscard]] std::string header(std::uint64_t count, std::size_t padding) const override {
        std::string names;
        std::string sizes;
        std::string types;
        std::string counts;
        for (const Column& column : columns_) {
            names += ' ' + column.name;
            sizes += fmt::format(" {}", size_of(column.type));
            types += {' ', static_cast<char>(type_letter(column.type) - 'a' + 'A')};
            counts += fmt::format(" {}", column.components);
        }
        const bool organised = count > 0 && details_.pcd_width * details_.pcd_height == count;
        return fmt::format(
            "# .PCD v0.7 - Point Cloud Data file format{}\n{}VERSION 0.7\n"
            "FIELDS{}\nSIZE{}\nTYPE{}\nCOUNT{}\nWIDTH {}\nHEIGHT {}\nVIEWPOINT {}\nPOINTS {}\nDATA {}\n",
            std::string(padding, ' '), comments_, names, sizes, types, counts,
            organised ? details_.pcd_width : count, organised ? details_.pcd_height : 1,
            fmt::join(details_.pcd_viewpoint, " "), count, delimiter_ ? "ascii" : "binary");
    }

    TableDetails details_;
    std::string comments_;
};

}  // namespace

std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options) {
    return std::make_unique<PcdSink>(file, options);
}

}  // namespace pointcl::io::pcd
