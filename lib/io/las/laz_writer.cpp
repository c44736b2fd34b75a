#include "core/parallel.hpp"
#include "io/las/chunk_codec.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

constexpr std::size_t usual_chunk_points = 50'000;
constexpr std::size_t max_chunk_bytes = std::size_t{8} << 20;
constexpr std::size_t max_waiting_bytes = std::size_t{32} << 20;

class ChunkedWriter final : public LazWriter {
public:
    ChunkedWriter(OutputFile& file, int format, std::size_t record_size, MemoryLimit limit) : file_(file) {
        const std::size_t points =
            std::min(usual_chunk_points, limit.share(6, max_chunk_bytes) / record_size);
        layout_ = make_laz_layout(format, record_size, static_cast<std::uint32_t>(points));
        chunk_bytes_ = points * record_size;
        // A chunk is held raw and compressed, and noise does not shrink.
        const std::size_t affordable =
            limit.share(1) / (3 * chunk_bytes_ + coder_bytes(layout_, chunk_bytes_));
        // Several chunks a core, so that cores seldom wait for each other.
        const std::size_t useful = std::min(4 * host_threads(), max_waiting_bytes / chunk_bytes_);
        round_bytes_ = std::clamp<std::size_t>(affordable, 1, useful) * chunk_bytes_;
        waiting_.reserve(round_bytes_);
    }

    [[nodiscard]] Record description() const override { return layout_.description; }

    void write(ByteSpan records) override {
        while (!records.empty()) {
            const std::size_t size = std::min(records.size(), round_bytes_ - waiting_.size());
            append(waiting_, records.first(size));
            records = records.subspan(size);
            if (waiting_.size() == round_bytes_) compress_waiting();
        }
    }

    void finish() override {
        compress_waiting();
        const std::uint64_t table_start = file_.size();
        file_.append(encode_chunk_table(chunks_));
        file_.overwrite(pointer_at_, std::as_bytes(std::span(&table_start, 1)));
    }

private:
    void compress_waiting() {
        if (pointer_at_ == 0) {
            pointer_at_ = file_.size();
            file_.append(Bytes(sizeof(pointer_at_)));
        }
        std::vector<Bytes> compressed((waiting_.size() + chunk_bytes_ - 1) / chunk_bytes_);
        parallel_for(waiting_.size(), chunk_bytes_, [&](std::size_t begin, std::size_t end) {
            compressed[begin / chunk_bytes_] =
                encode_chunk(layout_, ByteSpan(waiting_).subspan(begin, end - begin));
        });
        for (const Bytes& chunk : compressed) {
            chunks_.push_back({.bytes = chunk.size()});
            file_.append(chunk);
        }
        waiting_.clear();
    }

    OutputFile& file_;
    LazLayout layout_;
    std::size_t chunk_bytes_;
    std::size_t round_bytes_;
    std::uint64_t pointer_at_ = 0;  // of the pointer to the chunk table, once it is written
    Bytes waiting_;
    std::vector<Chunk> chunks_;
};

}  // namespace

std::unique_ptr<LazWriter> open_laz_writer(OutputFile& file, int format, std::size_t record_size,
                                           MemoryLimit limit) {
    check_laz_record_size(record_size);
    return std::make_unique<ChunkedWriter>(file, format, record_size, limit);
}

}  // namespace pointcl::io::las
