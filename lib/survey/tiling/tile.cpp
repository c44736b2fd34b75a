#include "survey/tiling/tile.hpp"

#include <xxhash.h>

#include "survey/job/precision.hpp"
#include "survey/tiling/ask.hpp"
#include "survey/tiling/cells.hpp"
#include "survey/tiling/widen.hpp"

namespace pointcl::survey {
namespace {

Box reach_of(const Record& record, float reach) {
    return padded({record.xyz, record.xyz}, reach);
}

}  // namespace

TileWorker::TileWorker(Run& run, Catalog& catalog, const Schedule& schedule, Group& group,
                       const Context& context, std::size_t capacity)
    : run_(run),
      catalog_(catalog),
      schedule_(schedule),
      group_(group),
      context_(context),
      capacity_(capacity) {
    records_.reserve(capacity + capacity / 4);  // a last fragment may pass the capacity
}

std::size_t TileWorker::compute(const Box& cell) {
    std::vector<Box> parts = run_.monitor.timed("tile", [&] { return load(cell); });
    if (parts.empty() && targets_ > 0) {
        Answers answers = first_answers();
        const auto reach = std::span(answers.reach).subspan(first_target_);
        if (cell.min == cell.max || !is_too_wide(run_.operation, view_of(targets()), reach, answers.origin)) {
            finish(cell, answers);
            return 1;
        }
        parts = divide_cell(cell, targets(), false);
    }
    std::size_t tiles = 0;
    for (const Box& part : parts) tiles += compute(part);
    return tiles;
}

void TileWorker::finish(const Box& cell, Answers& answers) {
    const Operation& operation = run_.operation;
    const bool is_one_point = cell.min == cell.max;
    std::vector<std::uint32_t> unsure;
    for (std::size_t row = first_target_; row < first_target_ + targets_; ++row) {
        const bool saw_all = holds(zone_, reach_of(records_[row], answers.reach[row])) &&
                             !(is_one_point && operation.scope == Scope::ball);
        if (saw_all || (operation.zero_is_final && answers.columns[0].bytes[row] == std::byte{})) continue;
        unsure.push_back(static_cast<std::uint32_t>(row));
    }
    run_.monitor.timed("borders",
                       [&] { widen(run_, catalog_, context_, capacity_ / 2, records_, unsure, answers); });
    run_.monitor.timed("tile", [&] { store(answers); });
    if (is_one_point) store_further_copies(cell, answers);
}

/// Returns the cell's parts if it holds too much.
std::vector<Box> TileWorker::load(const Box& cell) {
    // Copies of one point get one answer, so a few stand for all.
    const bool is_one_point = cell.min == cell.max;
    const std::size_t few = run_.operation.k + 2;
    records_.clear();
    zone_ = cell;
    const bool fits = std::ranges::all_of(
        group_.stores, [&](const auto& store) { return load(*store, cell, is_one_point ? few : capacity_); });
    first_target_ = 0;
    targets_ = records_.size();
    if (!fits && !is_one_point) return divide_cell(cell, targets(), true);
    if (targets_ == 0 || load_neighbours(is_one_point ? 2 * few : capacity_) || is_one_point) return {};
    return divide_cell(cell, targets(), false);
}

bool TileWorker::load(const Store& store, const Box& box, std::size_t most) {
    run_.monitor.advance();
    for (const Store::Fragment& fragment : store.fragments()) {
        store.read(fragment, box, records_);
        if (records_.size() <= most) continue;
        records_.resize(most);
        return false;
    }
    return true;
}

/// Adds the points of other inputs that lie among the targets.
bool TileWorker::load_neighbours(std::size_t most) {
    const std::size_t own_rank = schedule_.rank(*group_.inputs.front());
    std::vector<const Input*> others = catalog_.inputs_in(zone_);
    std::erase_if(others, [&](const Input* input) {
        return !input->is_searched || schedule_.rank(*input) == own_rank;
    });
    if (others.empty()) return true;
    zone_ = intersection(zone_, column_of(box_around(records_, &Record::xyz)));

    // Earlier inputs go before the targets, so that of two copies it is always the later that is a duplicate.
    const auto is_earlier = [&](const Input* input) {
        return run_.operation.is_self() && schedule_.rank(*input) < own_rank;
    };
    std::ranges::stable_partition(others, is_earlier);
    std::size_t earlier = 0;
    bool fits = true;
    for (const Input* input : others) {
        if (!fits || !touch(catalog_.box(*input), zone_)) continue;
        if (const auto store = catalog_.store(*input)) fits = load(*store, zone_, most);
        if (is_earlier(input)) earlier = records_.size() - targets_;
    }
    const auto moved = std::span(records_).first(targets_ + earlier);
    std::ranges::rotate(moved, moved.begin() + static_cast<std::ptrdiff_t>(targets_));
    first_target_ = earlier;
    return fits;
}

Answers TileWorker::first_answers() {
    const Operation& operation = run_.operation;
    if (!operation.is_self()) return ask(run_, context_, std::span(records_).subspan(targets_), targets());
    try {
        return ask(run_, context_, records_);
    } catch (const Error& error) {
        if (error.code() != ErrorCode::invalid_data) throw;
    }
    // Too few points. If the whole survey has too few, the wider search says so.
    zone_ = no_box;
    Answers none{
        missing_rows(operation.columns, records_.size()), {}, std::vector<float>(records_.size(), INFINITY)};
    if (operation.counts_duplicates) {
        none.duplicates = mark_duplicates(Index(context_, view_of(records_))).download<std::uint8_t>();
    }
    return none;
}

void TileWorker::store(const Answers& answers) {
    const std::span<const Record> own = targets();
    for (auto begin = own.begin(), end = begin; begin != own.end(); begin = end) {
        end = std::find_if(begin, own.end(),
                           [&](const Record& record) { return record.input() != begin->input(); });
        group_.results.at(begin->input())
            .put({begin, end}, answers.columns, first_target_ + (begin - own.begin()));
    }
    Box reach = no_box;
    for (std::size_t i = 0; i < own.size() && !run_.job.out_dir.empty(); ++i) {
        grow(reach, reach_of(own[i], answers.reach[first_target_ + i]));
    }
    const auto own_values = [&] {
        return answers.columns.back().as<float>().subspan(first_target_, targets_);
    };

    const std::scoped_lock lock(group_.mutex);
    grow(group_.reach, reach);
    if (run_.operation.needs_moments) group_.moments.add(Moments::of(own_values()));
    if (run_.operation.counts_duplicates) {
        group_.duplicates +=
            std::ranges::count(std::span(answers.duplicates).subspan(first_target_, targets_), 1);
    }
    for (std::size_t i = 0; i < own.size() && group_.sample_one_in > 0; ++i) {
        if (XXH3_64bits(&own[i].id, sizeof(own[i].id)) % group_.sample_one_in > 0) continue;
        group_.samples.push_back({own[i], own_values()[i]});
    }
    run_.monitor.advance(targets_);
}

void TileWorker::store_further_copies(const Box& cell, const Answers& answers) {
    const std::size_t last_row = first_target_ + targets_ - 1;
    std::uint64_t seen = 0;
    for (const auto& store : group_.stores) {
        for (const Store::Fragment& fragment : store->fragments()) {
            records_.clear();
            store->read(fragment, cell, records_);
            const std::size_t stored = std::min(records_.size(), targets_ - std::min(targets_, seen));
            seen += records_.size();
            const auto rest = std::span(records_).subspan(stored);
            if (!rest.empty()) group_.results.at(rest[0].input()).put(rest, answers.columns, last_row, 0);
        }
    }
    const std::uint64_t copies = seen - targets_;
    run_.monitor.advance(copies);
    const std::scoped_lock lock(group_.mutex);
    if (run_.operation.counts_duplicates) group_.duplicates += copies;
    if (run_.operation.needs_moments) {
        group_.moments.add({static_cast<double>(copies), answers.columns.back().as<float>()[last_row]});
    }
}

}  // namespace pointcl::survey
