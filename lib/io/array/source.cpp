#include <fmt/format.h>

#include "core/fail.hpp"
#include "io/array/array.hpp"
#include "io/table/table_source.hpp"

namespace pointcl::io::array {
namespace {

/// `count` columns, of which the first take `names`.
Columns named_columns(const std::vector<std::string>& names, std::size_t count, DataType type) {
    require_few_values(count);
    check_column_names(names, count);
    Columns columns;
    for (std::size_t i = 0; i < count; ++i) columns.push_back({i < names.size() ? names[i] : "", type});
    return columns;
}

class NpySource final : public TableSource {
public:
    NpySource(InputFile input, const ReadOptions& options)
        : TableSource(std::move(input), options), header_(read_npy_header(input_)) {
        const std::vector<std::uint64_t>& shape = header_.shape;
        if (shape.size() != 2 || shape[1] < 3) {
            fail(ErrorCode::invalid_data, "the array's shape is [{}], but points need [N, 3 or more]",
                 fmt::join(shape, ", "));
        }
        if (shape[0] == 3 && shape[1] > suspicious_width) {
            options.warn(fmt::format("the shape [3, {}] is read as 3 points; transpose it if that is wrong",
                                     shape[1]));
        }
        const std::vector<std::string> usual(axis_names.begin(), axis_names.end());
        Columns columns =
            named_columns(options.columns.empty() ? usual : options.columns, shape[1], header_.type);
        record_size_ = pack_rows(columns);
        total_ = shape[0];
        input_.require_room(*total_, record_size_, "points");
        if (header_.fortran_order) {
            // The buffer is held twice while it grows.
            if (!input_.remaining())
                limit_.require(2 * *total_ * record_size_, "a Fortran-order .npy from a pipe");
            block_rows_ = lines_in_block(*total_, record_size_);
            pack_columns(columns, block_rows_);
        }
        set_columns(columns, header_.big_endian);
    }

private:
    static constexpr std::size_t suspicious_width = 32;

    bool append_block(Cloud& cloud, std::size_t wanted) override {
        if (!header_.fortran_order) return append_binary(cloud, wanted, record_size_);
        const std::size_t rows = std::min(wanted, block_rows_);
        const std::size_t size = size_of(header_.type);
        block_.resize(block_rows_ * record_size_);
        for (std::size_t column = 0; column < header_.shape[1]; ++column) {
            input_.copy_ahead((column * *total_ + done_) * size, rows * size,
                              &block_[column * block_rows_ * size]);
        }
        decoder_.append(block_.data(), 0, rows, cloud);
        return true;
    }

    NpyHeader header_;
    std::size_t record_size_ = 0;
    std::size_t block_rows_ = 0;
};

class BinSource final : public TableSource {
public:
    BinSource(const std::filesystem::path& path, const ReadOptions& options)
        : TableSource(InputFile(path), options) {
        if (input_.peek(4) == "CCB2") {
            fail(ErrorCode::unsupported, "this is CloudCompare's own .bin; export it as LAS or PLY");
        }
        std::vector<std::string> names{"x", "y", "z", "intensity"};
        if (options.format == "pcd.bin") names.emplace_back("ring");
        if (!options.columns.empty()) names = options.columns;
        Columns columns = named_columns(names, names.size(), DataType::float32);
        record_size_ = pack_rows(columns);
        set_columns(columns);

        const std::optional<std::uint64_t> bytes = input_.remaining();
        if (!bytes) return;
        total_ = *bytes / record_size_;
        if (*bytes % record_size_ == 0) return;
        fail(ErrorCode::invalid_data,
             "{} bytes are not a whole number of points of {} float32 values ({}): the file is cut short, or "
             "--columns must name its values",
             *bytes, names.size(), fmt::join(names, ","));
    }

private:
    bool append_block(Cloud& cloud, std::size_t wanted) override {
        return append_binary(cloud, wanted, record_size_);
    }

    std::size_t record_size_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_npy_input(InputFile input, const ReadOptions& options) {
    return std::make_unique<NpySource>(std::move(input), options);
}

std::unique_ptr<Source> open_npy_source(const std::filesystem::path& path, const ReadOptions& options) {
    return open_npy_input(InputFile(path), options);
}

std::unique_ptr<Source> open_bin_source(const std::filesystem::path& path, const ReadOptions& options) {
    return std::make_unique<BinSource>(path, options);
}

}  // namespace pointcl::io::array
