#include "survey/tiling/catalog.hpp"

#include "core/fail.hpp"
#include "survey/job/stamp.hpp"
#include "survey/tiling/cell_work.hpp"

namespace pointcl::survey {
namespace {

std::optional<Box> given_box(const Run& run, const Input& input) {
    return input.number < run.job.boxes.size() ? run.job.boxes[input.number] : std::nullopt;
}

/// Where the inputs lie whose units and fields are checked against the targets'.
Box around_targets(const Run& run) {
    Box box = no_box;
    for (const Input& input : run.inputs) {
        if (!input.is_target) continue;
        const std::optional<Box> given = given_box(run, input);
        if (!given) return all_space;
        grow(box, *given);
    }
    return column_of(padded(box, std::max(side(box, 0), side(box, 1)) / 4));
}

}  // namespace

Catalog::Catalog(Run& run, bool trust_headers, std::size_t tile_points)
    : run_(run), entries_(run.inputs.size()) {
    std::size_t widest = sizeof(Vector3);
    std::uint64_t points = 0;
    const Box near = around_targets(run);
    for (Input& input : run.inputs) {
        const std::optional<Box> given = trust_headers ? given_box(run, input) : std::nullopt;
        if (given && !input.is_target && !touch(*given, near)) {
            input.is_empty = true;  // so that it gives no unit
        } else {
            run.attempt(input, [&] {
                run.monitor.timed("read", [&] { glance_at(input, trust_headers && !given); });
            });
        }
        if (given) entries_[input.number].box = *given, entries_[input.number].is_stated = true;
        widest = std::max(widest, point_bytes(input.layout));
        points += input.points;
    }
    run.agree_on_units();

    // Two batches are in flight, and a third is the results, a selection or the sorted records.
    const std::size_t row_bytes =
        3 * (widest + run.operation.row_bytes() + attributes() * sizeof(float)) + 16;
    batch_rows_ = std::clamp<std::size_t>(run.memory.batch_bytes() / row_bytes, 1, 1 << 19);
    // Small fragments waste less reading, but their list has to stay in memory.
    const std::size_t affordable = points * sizeof(Store::Fragment) / run.memory.batch_bytes();
    const std::size_t wanted = std::max(affordable, std::clamp<std::size_t>(batch_rows_ / 64, 256, 2048));
    fragment_points_ = std::min(wanted, tile_points / 16);

    for (Input& input : run.inputs) {
        Entry& entry = entries_[input.number];
        if (entry.is_stated) {
            entry.box = scaled(entry.box, run.units.scale);
        } else if (const auto measured = store(input)) {
            entry.box = measured->box();
        }
    }
}

std::size_t Catalog::attributes() const {
    return run_.operation.cell_work ? run_.operation.cell_work->attributes() : 0;
}

void Catalog::glance_at(Input& input, bool trust_header) {
    const CellWork* work = run_.operation.cell_work;
    Batches batches(input, run_.read_options(work || (input.is_target && run_.needs_fields())));
    Cloud start;
    batches.add_to(start, 1);
    input.layout = start.select({});
    input.is_empty = start.size() == 0;
    input.points = batches.size().value_or(0);
    if (work && !input.is_empty) work->check(input);
    const std::optional<Box> stated = batches.stated_box();
    if (!trust_header || !stated) return;

    constexpr std::size_t laz_chunk = 50'000;
    batches.add_to(start, std::min(laz_chunk - 1, run_.memory.batch_bytes() / point_bytes(start) + 1));
    Extent seen;
    seen.add(start.points());
    // Writers often take the box before they round the points.
    const Box box = padded(*stated, std::max(0.01, 1e-5 * side(*stated, longest_axis(*stated))));
    if (seen.valid_points == 0 || !holds(box, seen.box) || !holds(box, stamped_box(input).value_or(seen.box)))
        return;
    entries_[input.number].box = start.size() == input.points ? seen.box : box;
    entries_[input.number].is_stated = true;
}

std::vector<const Input*> Catalog::inputs_in(const Box& wanted) const {
    std::vector<const Input*> found;
    for (const Input& input : run_.inputs) {
        if (!input.failed && touch(box(input), wanted)) found.push_back(&input);
    }
    return found;
}

std::shared_ptr<const Store> Catalog::store(const Input& input) {
    Entry& entry = entries_[input.number];
    const std::scoped_lock lock(entry.mutex);
    if (entry.store) return entry.store;
    const std::scoped_lock turn(reading_);
    Input& own = run_.inputs[input.number];
    run_.attempt(own, [&] { entry.store = run_.monitor.timed("read", [&] { return read(own); }); });
    return entry.store;
}

std::shared_ptr<const Store> Catalog::read(Input& input) {
    Entry& entry = entries_[input.number];
    const auto store = std::make_shared<Store>(run_.scratch, input.number, fragment_points_, attributes());
    Extent extent;
    std::uint64_t points = 0;
    Batches(input, run_.read_options(attributes() > 0)).for_each(batch_rows_, [&](const Cloud& batch) {
        store->add(batch.points().scaled(run_.units.scale),
                   attributes() > 0 ? run_.operation.cell_work->attributes_of(batch) : std::vector<float>());
        extent.add(batch.points());
        points += batch.size();
        run_.monitor.advance(input.is_target && !entry.has_read ? batch.size() : 0);
    });
    store->finish();
    if (entry.has_read) return store;

    if (run_.operation.gives_rows && input.is_searched && points > INT32_MAX) {
        fail(ErrorCode::unsupported, "{}: int32 cannot number {} points", input.path.string(), points);
    }
    input.points = points;
    input.extent = extent;
    run_.check_coordinates(input);
    if (entry.is_stated && !holds(entry.box, store->box())) {
        run_.monitor.warn()(
            fmt::format("{}: its points lie outside the box in its header, so no header is trusted",
                        input.path.string()));
        throw WrongBox();
    }
    entry.has_read = true;
    return store;
}

void Catalog::release(const Input& input) {
    Entry& entry = entries_[input.number];
    const std::scoped_lock lock(entry.mutex);
    entry.store.reset();
}

}  // namespace pointcl::survey
