#include <lzf.h>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "io/pcd/header.hpp"
#include "io/pcd/pcd.hpp"
#include "io/table/table_source.hpp"

namespace pointcl::io::pcd {
namespace {

/// LZF's longest back reference turns 3 bytes into 264.
constexpr std::uint64_t most_lzf_growth = 88;

/// Reads a packed colour as its bytes. Beside separate channels, it is only their copy for display.
Columns unpack_colour(const Columns& stored) {
    bool has_channels =
        find_column(stored, "red") && find_column(stored, "green") && find_column(stored, "blue");
    const bool packed_is_copy = has_channels;
    Columns columns;
    for (const Column& column : stored) {
        const std::string name = lower_case(column.name);
        const bool packed =
            (name == "rgb" || name == "rgba") && column.components == 1 && column.width() == 4;
        if (packed && packed_is_copy && name == "rgb") continue;
        if (!packed || has_channels) {
            columns.push_back(column);
            continue;
        }
        has_channels = true;
        for (const std::size_t byte : {2, 1, 0, 3}) {
            if (byte >= name.size()) break;
            columns.push_back(
                {std::string(channels[byte]), DataType::uint8, 1, column.offset + byte, column.stride});
        }
    }
    return columns;
}

class PcdSource final : public TableSource {
public:
    PcdSource(const std::filesystem::path& path, const ReadOptions& options)
        : TableSource(InputFile(path), options), header_(read_header(input_, options.warn)) {
        total_ = header_.points;
        crs_ = header_.crs.crs(options.warn);
        Columns& stored = header_.columns;
        find_axes(stored);
        record_size_ = pack_rows(stored);
        if (header_.encoding == Encoding::compressed) {
            decompress();
        } else if (header_.encoding == Encoding::binary) {
            input_.require_room(*total_, record_size_, "points");
        } else {
            std::size_t values = 0;
            for (const Column& column : stored) values += column.name == skipped_name ? 0 : column.components;
            input_.require_room(*total_, 2 * values - 1, "points");
            widen_coordinates(stored);
        }
        set_columns(unpack_colour(stored), false, header_.details);
    }

private:
    /// The data is one LZF stream, column after column, so all of it is held in memory.
    void decompress() {
        if (total_ == 0) return;
        const auto packed_size = load_value<std::uint32_t>(input_.take(4).data());
        const auto size = load_value<std::uint32_t>(input_.take(4).data());
        input_.require_room(packed_size, 1, "compressed bytes");
        const auto fits = [&] { return size % record_size_ == 0 && size / record_size_ == *total_; };
        if (!fits()) {  // PCL leaves padding fields out of the stream
            std::erase_if(header_.columns, [](const Column& column) { return column.name == skipped_name; });
        }
        record_size_ = pack_columns(header_.columns, *total_);
        if (!fits() || size > most_lzf_growth * packed_size) {
            fail(ErrorCode::invalid_data,
                 "the header claims {} points, which {} bytes packed into {} cannot be", *total_, size,
                 packed_size);
        }
        limit_.require(std::uint64_t{size} + packed_size, "a compressed PCD");
        const std::string_view packed = input_.take(packed_size);
        block_.resize(size);
        if (lzf_decompress(packed.data(), packed_size, block_.data(), size) != size) {
            fail(ErrorCode::invalid_data, "the compressed data is damaged");
        }
    }

    bool append_block(Cloud& cloud, std::size_t wanted) override {
        if (header_.encoding == Encoding::ascii) return append_words(cloud, wanted, header_.columns);
        if (header_.encoding == Encoding::binary) return append_binary(cloud, wanted, record_size_);
        decoder_.append(block_.data(), done_, rows_in_block(wanted, record_size_), cloud);
        return true;
    }

    void finish() override {
        if (header_.encoding == Encoding::ascii) warn_of_further_lines();
    }

    Header header_;
    std::size_t record_size_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    return std::make_unique<PcdSource>(path, options);
}

}  // namespace pointcl::io::pcd
