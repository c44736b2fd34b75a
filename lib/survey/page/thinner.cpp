#include "survey/page/thinner.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/visit_type.hpp"
#include "survey/job/operation.hpp"

namespace pointcl::survey {
namespace {

/// Of a cell's points the lowest rank stays. It looks random, so no scan line or file is favoured.
std::uint64_t rank_of(const double* xyz) {
    return hash_of(xyz[2], xyz[0], xyz[1]);
}

bool is_valid(const double* xyz) {
    return std::isfinite(xyz[0]) && std::isfinite(xyz[1]) && std::isfinite(xyz[2]);
}

bool is_stored_alike(const Field& one, const Field& other) {
    return one.type == other.type && one.components == other.components && one.scale == other.scale &&
           one.offset == other.offset;
}

void set_doubles(Field& field, const std::vector<double>& values) {
    field.bytes = Field::from({}, values).bytes;
    field.type = DataType::float64, field.scale = 1, field.offset = 0;
}

void widen(Field& field) {
    if (is_stored_alike(field, {{}, DataType::float64, field.components})) return;
    std::vector<double> values(field.size() * field.components);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = field.value(i / field.components, i % field.components);
    set_doubles(field, values);
}

/// Calls use(i, key) for `count` points. Keys are made a little ahead, which hides the table's cache misses.
template <class Position, class Use>
void for_each_key(const Cells& cells, const CellTable& table, std::size_t count, const Position& position,
                  const Use& use) {
    std::array<std::uint64_t, 32> keys{};
    for (std::size_t first = 0; first < count; first += keys.size()) {
        const std::size_t size = std::min(keys.size(), count - first);
        for (std::size_t i = 0; i < size; ++i) table.prefetch(keys[i] = cells.key(position(first + i)));
        for (std::size_t i = 0; i < size; ++i) use(first + i, keys[i]);
    }
}

/// Estimated from how many bits of a table their keys set.
double count_cells(const Cells& cells, const std::vector<double>& xyz) {
    const std::size_t bits = std::bit_ceil(std::max<std::size_t>(xyz.size() / 3, 1 << 22));
    std::vector<std::uint64_t> words(bits / 64);
    for (std::size_t i = 0; i < xyz.size(); i += 3) {
        const std::uint64_t bit = cells.key(&xyz[i]) & (bits - 1);
        words[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
    double set = 0;
    for (const std::uint64_t word : words) set += std::popcount(word);
    return -static_cast<double>(bits) * std::log1p(-set / static_cast<double>(bits));
}

}  // namespace

std::size_t Thinner::bytes_per_point(std::size_t point_bytes) {
    constexpr std::size_t bookkeeping = 32, encoding = 110;
    return (point_bytes + bookkeeping) * 9 / 4 + point_bytes + encoding;
}

void Thinner::adopt_fields(const Cloud& batch) {
    if (kept_.crs.name.empty()) kept_.crs = batch.crs;
    for (const Field& field : batch.fields) {
        if (kept_.find(field.name) || (!wanted_.empty() && std::ranges::count(wanted_, field.name) == 0))
            continue;
        Field& added = kept_.fields.emplace_back(Field{
            field.name, field.type, field.components, {}, field.description, field.scale, field.offset});
        if (!rows_.empty()) set_doubles(added, std::vector<double>(rows_.size() * field.components, NAN));
    }
    for (Field& field : kept_.fields) {
        const Field* source = batch.find(field.name);
        if (!source || !is_stored_alike(field, *source)) widen(field);
        field.bytes.reserve(capacity() * width_of(field));  // costs addresses, not memory
    }
    kept_.xyz.reserve(3 * capacity());
    rows_.reserve(capacity());
}

void Thinner::copy_fields(const Cloud& batch, const std::vector<Move>& moves) {
    for (Field& field : kept_.fields) {
        const std::size_t parts = field.components;
        field.bytes.resize(rows_.size() * width_of(field));
        const auto fill = [&](const auto& value_at) {
            std::byte* const bytes = field.bytes.data();
            for (std::size_t part = 0; part < parts; ++part) {
                for (const auto [slot, row] : moves) {
                    const auto value = value_at(row, part);
                    std::memcpy(bytes + (slot * parts + part) * sizeof(value), &value, sizeof(value));
                }
            }
        };
        const Field* source = batch.find(field.name);
        if (source && is_stored_alike(field, *source)) {
            visit_type(field.type, [&](auto zero) {
                fill([values = source->as<decltype(zero)>(), parts](std::size_t row, std::size_t part) {
                    return values[row * parts + part];
                });
            });
        } else {
            fill([&](std::size_t row, std::size_t part) {
                return source && part < source->components ? source->value(row, part) : double{NAN};
            });
        }
    }
}

void Thinner::add(const Cloud& batch) {
    if (batch.size() == 0 && points_ > 0) return;
    adopt_fields(batch);
    std::vector<Move> moves;
    const auto offer = [&](std::size_t row, std::uint64_t key) {
        const double* xyz = &batch.xyz[3 * row];
        if (!is_valid(xyz)) return;
        ++valid_points_;
        const auto fresh = static_cast<std::uint32_t>(rows_.size());
        const std::uint32_t slot = table_.empty() ? fresh : table_.find(key, fresh);
        if (slot == fresh) {
            for (std::size_t axis = 0; axis < 3; ++axis) kept_.xyz.push_back(xyz[axis]);
            rows_.push_back(points_ + row);
        } else if (rank_of(xyz) < rank_of(&kept_.xyz[3 * std::size_t{slot}])) {
            std::copy_n(xyz, 3, &kept_.xyz[3 * std::size_t{slot}]);
            rows_[slot] = points_ + row;
        } else {
            return;
        }
        moves.push_back({slot, row});
    };
    for (std::size_t first = 0, count = 0; first < batch.size(); first += count) {
        if (rows_.size() + budget_ / 16 >= capacity()) coarsen();
        count = std::min({batch.size() - first, capacity() - rows_.size(), std::size_t{1} << 14});
        moves.clear();
        if (table_.empty()) {
            for (std::size_t i = 0; i < count; ++i) offer(first + i, 0);
        } else {
            for_each_key(
                Cells(level_, scale_), table_, count,
                [&](std::size_t i) { return &batch.xyz[3 * (first + i)]; },
                [&](std::size_t i, std::uint64_t key) { offer(first + i, key); });
        }
        copy_fields(batch, moves);
    }
    points_ += batch.size();
}

int Thinner::coarsest_level_over_budget() const {
    const auto is_over = [&](int level) {
        // The margin covers the estimate's error.
        return count_cells(Cells(level, scale_), kept_.xyz) > 1.005 * static_cast<double>(budget_) + 2;
    };
    int over = level_, under = level_ + (table_.empty() ? 96 : 1);
    for (int step = 1; under < Cells::coarsest && is_over(under); step *= 2)
        over = std::exchange(under, std::min(under + step, Cells::coarsest));
    while (under - over > 1) {
        const int middle = std::midpoint(over, under);
        (is_over(middle) ? over : under) = middle;
    }
    return over;
}

std::vector<std::uint32_t> Thinner::all_slots() const {
    std::vector<std::uint32_t> slots(rows_.size());
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
}

std::vector<std::uint32_t> Thinner::winners(int level, const std::vector<std::uint32_t>& among) const {
    const auto position = [&](std::size_t i) { return &kept_.xyz[3 * std::size_t{among[i]}]; };
    CellTable table(among.size());
    std::vector<bool> wins(among.size());
    for_each_key(Cells(level, scale_), table, among.size(), position, [&](std::size_t i, std::uint64_t key) {
        std::uint32_t& best = table.find(key, static_cast<std::uint32_t>(i));
        if (best != i && rank_of(position(i)) >= rank_of(position(best))) return;
        wins[std::exchange(best, static_cast<std::uint32_t>(i))] = false;
        wins[i] = true;
    });
    std::vector<std::uint32_t> slots;
    for (std::size_t i = 0; i < among.size(); ++i) {
        if (wins[i]) slots.push_back(among[i]);
    }
    return slots;
}

void Thinner::coarsen() {
    level_ = coarsest_level_over_budget();
    table_ = {};
    std::vector<std::uint32_t> slots = winners(level_, all_slots());
    while (slots.size() + budget_ / 8 >= capacity()) slots = winners(++level_, slots);
    const auto compact = [&](auto& values) {
        const std::size_t width = values.size() / rows_.size();
        for (std::size_t i = 0; i < slots.size(); ++i)
            std::memmove(&values[i * width], &values[slots[i] * width], width * sizeof(values[0]));
        values.resize(slots.size() * width);
    };
    parallel_for(kept_.fields.size() + 1, 1, [&](std::size_t field, std::size_t) {
        field == 0 ? compact(kept_.xyz) : compact(kept_.fields[field - 1].bytes);
    });
    compact(rows_);
    table_ = CellTable(capacity());
    for_each_key(
        Cells(level_, scale_), table_, rows_.size(), [&](std::size_t slot) { return &kept_.xyz[3 * slot]; },
        [&](std::size_t slot, std::uint64_t key) { table_.find(key, static_cast<std::uint32_t>(slot)); });
}

Thinner::Thinned Thinner::result() const {
    std::vector<std::uint32_t> slots = all_slots();
    int level = level_;
    if (slots.size() > budget_) {
        level = coarsest_level_over_budget();
        std::vector<std::uint32_t> finer;
        if (level > level_ || table_.empty()) slots = winners(level, slots);
        while (slots.size() > budget_) {
            finer = std::move(slots);
            slots = winners(++level, finer);
        }
        // What is left of the budget goes to points of the level below.
        std::vector<std::uint32_t> others;
        std::ranges::set_difference(finer, slots, std::back_inserter(others));
        std::vector<std::pair<std::uint64_t, std::uint32_t>> ranked;
        ranked.reserve(others.size());
        for (const std::uint32_t slot : others)
            ranked.emplace_back(rank_of(&kept_.xyz[3 * std::size_t{slot}]), slot);
        const std::size_t extra = std::min(ranked.size(), budget_ - slots.size());
        std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(extra));
        for (std::size_t i = 0; i < extra; ++i) slots.push_back(ranked[i].second);
    }

    std::vector<std::pair<std::uint64_t, std::size_t>> by_row;
    by_row.reserve(slots.size());
    for (const std::uint32_t slot : slots) by_row.emplace_back(rows_[slot], slot);
    if (!std::ranges::is_sorted(by_row)) std::ranges::stable_sort(by_row);
    Thinned thinned{.cell = slots.size() < valid_points_ ? Cells(level, scale_).longest_side() : 0};
    std::vector<std::size_t> order;
    for (const auto& [row, slot] : by_row) thinned.rows.push_back(row), order.push_back(slot);
    thinned.cloud = kept_.select(order);
    return thinned;
}

}  // namespace pointcl::survey
