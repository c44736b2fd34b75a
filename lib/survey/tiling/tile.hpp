#pragma once

#include <map>

#include "survey/tiling/results.hpp"
#include "survey/tiling/schedule.hpp"

namespace pointcl::survey {

/// Inputs that are being computed, and what their tiles have found.
struct Group {
    struct Sample {
        Record record;
        float value;
    };

    std::vector<Input*> inputs;
    std::vector<std::shared_ptr<const Store>> stores;
    std::map<std::size_t, Results> results;  ///< By the input's number.
    std::uint64_t sample_one_in = 0;         ///< For the picture; 0 takes none.

    std::mutex mutex;  ///< For what follows.
    Box reach = no_box;
    Moments moments;
    std::uint64_t duplicates = 0;
    std::vector<Sample> samples;
};

/// Computes cells of a group on one device, one after another.
class TileWorker {
public:
    TileWorker(Run& run, Catalog& catalog, const Schedule& schedule, Group& group, const Context& context,
               std::size_t capacity);

    /// Returns how many tiles it took.
    std::size_t compute(const Box& cell);

private:
    std::vector<Box> load(const Box& cell);
    bool load(const Store& store, const Box& box, std::size_t most);
    bool load_neighbours(std::size_t most);
    Answers first_answers();
    void finish(const Box& cell, Answers& answers);
    void store(const Answers& answers);
    void store_further_copies(const Box& cell, const Answers& answers);

    [[nodiscard]] std::span<Record> targets() { return std::span(records_).subspan(first_target_, targets_); }

    Run& run_;
    Catalog& catalog_;
    const Schedule& schedule_;
    Group& group_;
    const Context& context_;
    std::size_t capacity_;

    std::vector<Record> records_;  ///< The group's points in the cell, and other inputs' points among them.
    std::size_t first_target_ = 0;
    std::size_t targets_ = 0;
    Box zone_;  ///< Every point in it is loaded, unless it is a single point.
};

}  // namespace pointcl::survey
