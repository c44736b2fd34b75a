#include "survey/tiling/widen.hpp"

#include <cstring>

#include <xxhash.h>

#include "core/visit_type.hpp"
#include "survey/tiling/ask.hpp"
#include "survey/tiling/balls.hpp"

namespace pointcl::survey {
namespace {

template <class Flags>
void keep_where(std::vector<Record>& records, const Flags& flags, bool wanted) {
    std::size_t kept = 0;
    for (std::size_t row = 0; row < records.size(); ++row) {
        if ((flags[row] != typename Flags::value_type{}) == wanted) records[kept++] = records[row];
    }
    records.resize(kept);
}

/// The second search of a few queries.
class Widening {
public:
    Widening(Run& run, Catalog& catalog, const Context& context, std::size_t capacity,
             std::vector<Record> queries, std::vector<float> reach)
        : run_(run),
          operation_(run.operation),
          catalog_(catalog),
          context_(context),
          capacity_(capacity),
          queries_(std::move(queries)),
          reach_(std::move(reach)),
          balls_(queries_, reach_) {
        found_.reserve(2 * capacity);
    }

    /// The queries' rows come first. Nothing if there are too many queries for the capacity.
    std::optional<Answers> answers() {
        if (operation_.scope == Scope::ball) return count_in_balls();
        if (!gather([&] { return thin_out(); })) return {};
        if (!operation_.is_self()) return ask(run_, context_, found_, queries_);
        // A set that holds each query's true neighbours gives the true answers, whatever else it lacks.
        std::vector<std::uint64_t> ids;
        ids.reserve(queries_.size());
        for (const Record& query : queries_) ids.push_back(query.id);
        std::ranges::sort(ids);
        std::erase_if(found_,
                      [&](const Record& record) { return std::ranges::binary_search(ids, record.id); });
        found_.insert(found_.begin(), queries_.begin(), queries_.end());
        return ask(run_, context_, found_);
    }

private:
    template <class Item, class BoxOf>
    void sort_nearest_first(std::vector<Item>& items, const BoxOf& box_of) const {
        std::ranges::stable_sort(
            items, {}, [&](const Item& item) { return squared_gap(box_of(item), balls_.centres()); });
    }

    /// Collects the points in the balls. When there are too many it calls `make_room`, and gives up if that
    /// does.
    bool gather(const std::function<bool()>& make_room) {
        std::vector<const Input*> inputs = catalog_.inputs_in(balls_.box());
        sort_nearest_first(inputs, [&](const Input* input) { return catalog_.box(*input); });
        for (const Input* input : inputs) {
            if (!input->is_searched || is_empty(balls_.part_of(catalog_.box(*input)))) continue;
            const std::shared_ptr<const Store> store = catalog_.store(*input);
            if (!store) continue;
            std::vector<const Store::Fragment*> fragments;
            for (const Store::Fragment& fragment : store->fragments()) {
                if (touch(fragment.box, balls_.box())) fragments.push_back(&fragment);
            }
            sort_nearest_first(fragments, [](const Store::Fragment* fragment) { return fragment->box; });
            for (const Store::Fragment* fragment : fragments) {
                run_.monitor.advance();
                store->read(*fragment, balls_.part_of(fragment->box), found_);
                if (found_.size() > capacity_ && !make_room()) return false;
            }
        }
        return true;
    }

    void drop_copies() {
        keep_where(found_, mark_duplicates(Index(context_, view_of(found_))).download<std::uint8_t>(), false);
    }

    /// Keeps only the points that can still decide an answer.
    bool thin_out() {
        if (operation_.scope == Scope::voxel) {
            keep_where(found_, ask(run_, context_, found_).columns[0].bytes, true);
            return found_.size() <= capacity_ / 2;
        }
        const std::size_t k = operation_.k + operation_.is_self();  // a query finds itself too
        if (queries_.size() * k > capacity_ / 2) return false;
        if (operation_.distinct) drop_copies();
        std::vector<Record> kept;
        std::vector<float> farthest(queries_.size());
        take_nearest(std::min<std::size_t>(k, max_k), kept, farthest);
        if (k > max_k) take_nearest(1, kept, farthest);
        found_.assign(kept.begin(), kept.end());
        for (std::size_t row = 0; row < reach_.size(); ++row)
            reach_[row] = std::min(reach_[row], farthest[row]);
        balls_.refit();
        return true;
    }

    /// Moves each query's k nearest from what was found to `kept`.
    void take_nearest(std::size_t k, std::vector<Record>& kept, std::vector<float>& farthest) {
        const Index index(context_, view_of(found_));
        const Neighbors nearest = pointcl::knn(index, view_of(queries_), {static_cast<int>(k)});
        const std::vector<float> distances = nearest.distances().download<float>();
        for (std::size_t row = 0; row < queries_.size(); ++row) {
            const float reach =
                beyond_rounding(distances[row * k + k - 1], queries_[row].xyz, index.origin());
            farthest[row] = std::max(farthest[row], reach);
        }
        std::vector<bool> is_taken(found_.size());
        for (const std::int32_t row : nearest.indices().download<std::int32_t>()) {
            if (row < 0 || is_taken[row]) continue;
            is_taken[row] = true;
            kept.push_back(found_[row]);
        }
        keep_where(found_, is_taken, false);
    }

    /// Counts add up, so any number of points can pass through.
    Answers count_in_balls() {
        std::vector<std::int64_t> counts(queries_.size());
        const auto count_found = [&] {
            const auto more =
                radius_count(Index(context_, view_of(found_)), view_of(queries_), operation_.length)
                    .download<std::int64_t>();
            for (std::size_t row = 0; row < counts.size(); ++row) counts[row] += more[row];
            found_.clear();
            return true;
        };
        // Copies have to meet to be counted once, so each pass takes those of one hash.
        for (std::uint64_t passes = 1, pass = 0; pass < passes;) {
            const auto keep_distinct = [&] {
                std::erase_if(found_,
                              [&](const Record& record) { return hash_of(record.xyz) % passes != pass; });
                drop_copies();
                return found_.size() <= capacity_ / 2;
            };
            if (operation_.distinct ? gather(keep_distinct) : gather(count_found)) {
                if (operation_.distinct) keep_distinct();
                count_found();
                ++pass;
            } else {
                found_.clear();
                std::ranges::fill(counts, 0);
                passes *= 2, pass = 0;
            }
        }
        Answers answers{operation_.columns, {}, reach_};
        visit_type(answers.columns[0].type, [&](auto zero) {
            std::vector<decltype(zero)> values;
            values.reserve(counts.size());
            for (const std::int64_t count : counts)
                values.push_back(static_cast<decltype(zero)>(operation_.of_count(count)));
            answers.columns[0].bytes = Field::from({}, values).bytes;
        });
        return answers;
    }

    static std::uint64_t hash_of(Vector3 point) {
        for (double& coordinate : point) coordinate += 0.0;  // never -0
        return XXH3_64bits(point.data(), sizeof(point));
    }

    Run& run_;
    const Operation& operation_;
    Catalog& catalog_;
    const Context& context_;
    std::size_t capacity_;
    std::vector<Record> queries_;
    std::vector<float> reach_;
    Balls balls_;
    std::vector<Record> found_;
};

}  // namespace

void widen(Run& run, Catalog& catalog, const Context& context, std::size_t capacity,
           std::span<const Record> records, std::span<std::uint32_t> rows, Answers& answers) {
    if (rows.empty()) return;
    std::optional<Answers> exact;
    if (rows.size() <= capacity / 4) {
        std::vector<Record> queries;
        std::vector<float> reach;
        for (const std::uint32_t row : rows)
            queries.push_back(records[row]), reach.push_back(answers.reach[row]);
        exact = Widening(run, catalog, context, capacity, std::move(queries), std::move(reach)).answers();
    }
    if (!exact) {
        halve(rows, [&](std::uint32_t row) -> const Vector3& { return records[row].xyz; });
        widen(run, catalog, context, capacity, records, rows.first(rows.size() / 2), answers);
        widen(run, catalog, context, capacity, records, rows.subspan(rows.size() / 2), answers);
        return;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
        answers.reach[rows[i]] = exact->reach[i];
        for (std::size_t column = 0; column < answers.columns.size(); ++column) {
            const std::size_t width = width_of(answers.columns[column]);
            std::memcpy(&answers.columns[column].bytes[rows[i] * width],
                        &exact->columns[column].bytes[i * width], width);
        }
    }
}

}  // namespace pointcl::survey
