#pragma once

#include "survey/job/operation.hpp"

namespace pointcl::survey {

/// How a job shares out its memory limit.
class MemoryPlan {
public:
    /// Throws if a picture alone is too much.
    MemoryPlan(const Job& job, const Operation& operation, bool has_picture, bool has_page);

    /// For each reader and each writer, beside its batch; 0 if the job sets no limit.
    [[nodiscard]] std::size_t reader_bytes() const;
    [[nodiscard]] std::size_t writer_bytes() const;
    /// For the batches of one pass over a file.
    [[nodiscard]] std::size_t batch_bytes() const;

    /// The budget of a context; 0 if the job sets no limit.
    [[nodiscard]] std::size_t device_bytes() const;

    /// For the points of a page, and again for what a verdict gathers.
    [[nodiscard]] std::size_t gathered_bytes() const;

    /// For the points of a job that is held whole.
    [[nodiscard]] std::size_t whole_bytes() const;
    /// Throws, with the limit that would do, unless whole_bytes() is this much. A double cannot overflow.
    void require_whole(std::string_view purpose, double bytes) const;
    /// What a search takes at its peak, on the device and in results, beside the point itself.
    [[nodiscard]] std::size_t search_bytes_per_point() const;

    /// The points in a tile, when that many are held at once. Throws if the limit is too low for tiles.
    [[nodiscard]] std::size_t tile_points(std::size_t tiles_at_once) const;
    /// For the host's part of a tile of a CellWork, when that many are held at once.
    [[nodiscard]] std::size_t tile_bytes(std::size_t tiles_at_once) const;

private:
    [[noreturn]] void refuse(std::string_view purpose, std::size_t bytes) const;

    [[nodiscard]] std::size_t device_share() const;

    const Job& job_;
    const Operation& operation_;
    std::size_t limit_;
    std::size_t picture_bytes_ = 0;
    bool has_page_;
};

}  // namespace pointcl::survey
