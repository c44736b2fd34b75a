#pragma once

#include <memory>

#include "survey/job/run.hpp"
#include "survey/tiling/store.hpp"

namespace pointcl::survey {

/// Thrown when a file's points turn out to lie outside the box that its header states.
struct WrongBox : std::exception {};

/// Where each input of a job lies, and the stores of those that have been needed.
class Catalog {
public:
    /// Reads the start of each input, but for far ones whose box the job gives. With `trust_headers` those
    /// boxes are believed, and so is a header's if the first points agree with it. Other inputs are read
    /// through.
    Catalog(Run& run, bool trust_headers, std::size_t tile_points);

    /// It holds all the input's points, as lengths, and never changes.
    [[nodiscard]] const Box& box(const Input& input) const { return entries_[input.number].box; }
    [[nodiscard]] std::vector<const Input*> inputs_in(const Box& wanted) const;

    /// Reads the input if it has to. Null if it is bad. Several threads may call it.
    std::shared_ptr<const Store> store(const Input& input);
    void release(const Input& input);

    /// The points in a batch, for reading and for results.
    [[nodiscard]] std::size_t batch_rows() const { return batch_rows_; }
    [[nodiscard]] bool has_read(const Input& input) const { return entries_[input.number].has_read; }

private:
    struct Entry {
        Box box = no_box;
        bool is_stated = false;
        bool has_read = false;
        std::mutex mutex;
        std::shared_ptr<const Store> store;
    };

    [[nodiscard]] std::size_t attributes() const;
    void glance_at(Input& input, bool trust_header);
    std::shared_ptr<const Store> read(Input& input);

    Run& run_;
    std::vector<Entry> entries_;
    std::mutex reading_;  ///< One file at a time, on all cores.
    std::size_t batch_rows_ = 0;
    std::size_t fragment_points_ = 0;
};

}  // namespace pointcl::survey
