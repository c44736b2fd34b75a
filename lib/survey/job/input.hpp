#pragma once

#include <atomic>
#include <deque>
#include <optional>

#include "survey/job/operation.hpp"
#include "survey/job/scratch.hpp"

namespace pointcl::survey {

/// A fault of one input, which the others can do without.
class BadInput : public Error {
public:
    explicit BadInput(const Error& cause) : Error(cause) {}
};

/// One file of a job, and what is known about it so far.
struct Input {
    Path path;
    std::size_t number = 0;            ///< Its place among the job's files.
    bool is_searched = false;          ///< Its points are neighbours.
    bool is_target = false;            ///< Its points get results.
    Path output;                       ///< Its file in the job's out_dir.
    std::atomic<bool> failed = false;  ///< It cannot be read, so the job goes on without it.

    Cloud layout;  ///< Its fields and CRS, without points.
    bool is_empty = false;
    std::uint64_t points = 0;
    Extent extent;

    /// A stream can be read only once, so its batches are kept here.
    struct Kept {
        Scratch::Block block;
        std::size_t rows;
    };
    std::optional<std::deque<Kept>> kept;

    [[nodiscard]] bool is_stream() const;
    /// For a second pass that finds other points than the first.
    [[noreturn]] void fail_as_changed() const;
    void keep_stream(const io::ReadOptions& options, Scratch& scratch, std::size_t batch_bytes);
};

/// One pass over an input. What is wrong with the file is thrown as BadInput.
class Batches {
public:
    Batches(const Input& input, const io::ReadOptions& options);

    [[nodiscard]] std::optional<std::uint64_t> size() const;
    [[nodiscard]] std::optional<Box> stated_box() const;

    /// Adds `rows` points, or what is left, to a cloud that is empty or came from here. Returns how many.
    std::size_t add_to(Cloud& cloud, std::size_t rows);

    /// Calls `use` for each batch of `rows` points, at least once, and reads the next one meanwhile.
    void for_each(std::size_t rows, const std::function<void(Cloud&)>& use);

private:
    void add_kept(Cloud& cloud, std::size_t rows);

    const Input& input_;
    std::optional<io::Reader> reader_;
    bool with_fields_;
    std::size_t next_kept_ = 0;
    std::size_t next_row_ = 0;
};

/// The bytes that a point takes in a cloud, with its fields.
std::size_t point_bytes(const Cloud& cloud);

}  // namespace pointcl::survey
