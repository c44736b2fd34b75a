#include "survey/job/memory_plan.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
/// Threads, small tables, and the least that readers and writers work in.
constexpr std::size_t fixed_bytes = 10 * mebibyte;

/// A container's limit counts, where it is the lower.
std::size_t machine_memory() {
    auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::size_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
    }
    return bytes;
}

}  // namespace

MemoryPlan::MemoryPlan(const Job& job, const Operation& operation, bool has_picture, bool has_page)
    : job_(job),
      operation_(operation),
      limit_(job.memory_limit ? job.memory_limit : machine_memory() / 2),
      has_page_(has_page) {
    if (!has_picture) return;
    constexpr std::size_t bytes_per_pixel = 22;
    picture_bytes_ = bytes_per_pixel * job.picture.size * job.picture.size;
    // In tiles it is drawn after the search, beside the batches of one pass.
    const std::size_t needed = (picture_bytes_ + fixed_bytes) / 8 * 9;
    if (needed > limit_) refuse(fmt::format("a picture of {} pixels", job.picture.size), needed);
}

void MemoryPlan::refuse(std::string_view purpose, std::size_t bytes) const {
    fail(ErrorCode::out_of_memory, "{} needs a memory limit of at least {} MiB, and has {} bytes", purpose,
         (bytes + mebibyte - 1) / mebibyte, limit_);
}

std::size_t MemoryPlan::reader_bytes() const {
    // More than a writer gets, for the files that must be held whole.
    return job_.memory_limit == 0 ? 0 : std::max(limit_ / 8, 2 * mebibyte);
}

std::size_t MemoryPlan::writer_bytes() const {
    const std::size_t files = 2 + job_.outputs.size() + !job_.out_dir.empty();
    return job_.memory_limit == 0 ? 0 : std::max(limit_ / 10 / files, 2 * mebibyte);
}

std::size_t MemoryPlan::batch_bytes() const {
    return std::clamp(limit_ / 12, mebibyte, 128 * mebibyte);
}

std::size_t MemoryPlan::device_share() const {
    return static_cast<std::size_t>(std::ceil(operation_.device_share * static_cast<double>(limit_)));
}

std::size_t MemoryPlan::device_bytes() const {
    return job_.memory_limit == 0 || device_share() == 0 ? job_.memory_limit : device_share();
}

std::size_t MemoryPlan::gathered_bytes() const {
    const std::size_t free = limit_ - std::min(limit_, fixed_bytes + picture_bytes_ + device_share());
    return std::max(free / (has_page_ && operation_.conclude ? 4 : 2), mebibyte);
}

std::size_t MemoryPlan::whole_bytes() const {
    constexpr std::size_t usual_page_bytes_per_point = 400;
    const std::size_t page = has_page_ ? job_.page.max_points * usual_page_bytes_per_point : 0;
    const std::size_t gathered =
        std::min(page, gathered_bytes()) + (operation_.conclude ? gathered_bytes() / 2 : 0);
    const std::size_t usable = limit_ / 10 * 8;
    return usable - std::min(usable, fixed_bytes + picture_bytes_ + gathered + device_share());
}

void MemoryPlan::require_whole(std::string_view purpose, double bytes) const {
    const auto is_too_low = [&](std::size_t limit) {
        MemoryPlan other = *this;
        other.limit_ = limit;
        return static_cast<double>(other.whole_bytes()) < bytes;
    };
    if (!is_too_low(limit_)) return;
    constexpr std::size_t most_mebibytes = std::size_t{1} << 40;
    if (is_too_low(most_mebibytes * mebibyte)) {
        fail(ErrorCode::out_of_memory, "{} needs a memory limit of over {:.2g} MiB, which no machine has",
             purpose, bytes / mebibyte);
    }
    std::size_t low = 0, enough = most_mebibytes;
    while (enough - low > 1) {
        const std::size_t middle = std::midpoint(low, enough);
        (is_too_low(middle * mebibyte) ? low : enough) = middle;
    }
    refuse(purpose, enough * mebibyte);
}

std::size_t MemoryPlan::search_bytes_per_point() const {
    constexpr std::size_t building_index = 44, finished_index = 20, sorting_queries = 44;
    const std::size_t results = 2 * (operation_.row_bytes() + sizeof(float));  // with the reach
    if (operation_.scope == Scope::voxel) return 44;
    if (!operation_.is_self()) return sorting_queries + results;
    return std::max(building_index, (operation_.distinct ? 2 : 1) * finished_index + results + 8);
}

std::size_t MemoryPlan::tile_points(std::size_t tiles_at_once) const {
    // Thinning sorts a copy. A larger tile is no faster, and less precise.
    const std::size_t held = (operation_.scope == Scope::voxel ? 2 : 1) * 32 + 12 + operation_.row_bytes();
    const std::size_t per_point = (held + search_bytes_per_point()) * tiles_at_once;
    const std::size_t least = std::max<std::size_t>(1024, 16 * (operation_.k + 2)), most = 4'000'000;
    const std::size_t needed = fixed_bytes + 2 * std::max(3 * mebibyte, least * per_point);
    if (needed > limit_) refuse("working in tiles", needed);
    const std::size_t wanted = job_.tile_points ? std::max(job_.tile_points, least) : most;
    return std::min({wanted, (limit_ - fixed_bytes) / 2 / per_point, std::size_t{INT32_MAX / 2}});
}

std::size_t MemoryPlan::tile_bytes(std::size_t tiles_at_once) const {
    return (limit_ - std::min(limit_, fixed_bytes + device_share())) / 2 / tiles_at_once;
}

}  // namespace pointcl::survey
