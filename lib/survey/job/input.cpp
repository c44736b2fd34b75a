#include "survey/job/input.hpp"

#include <algorithm>
#include <future>

namespace pointcl::survey {
namespace {

template <class Read>
void blame_input(const Read& read) {
    try {
        read();
    } catch (const Error& error) {
        if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::invalid_argument) throw;
        throw BadInput(error);
    }
}

/// Gives a cloud the fields of `layout` and no points, and keeps its memory for the next batch.
void recycle(Cloud& cloud, const Cloud& layout) {
    cloud.xyz.clear();
    cloud.fields.resize(layout.fields.size());
    for (std::size_t i = 0; i < layout.fields.size(); ++i) cloud.fields[i] = layout.fields[i];
    cloud.crs = layout.crs;
    cloud.details = layout.details;
}

}  // namespace

bool Input::is_stream() const {
    std::error_code ignored;
    return path == "-" || is_other(path, ignored);
}

void Input::fail_as_changed() const {
    throw BadInput(Error(ErrorCode::io, path.string() + ": the file changed while it was in use"));
}

void Input::keep_stream(const io::ReadOptions& options, Scratch& scratch, std::size_t batch_bytes) {
    Batches batches(*this, options);
    std::deque<Kept> blocks;
    Cloud batch;
    batches.add_to(batch, 1);
    layout = batch.select({});
    while (batch.size() > 0) {
        batches.add_to(batch, batch_bytes / point_bytes(layout) + 1);
        const Kept& last =
            blocks.emplace_back(Kept{{scratch, batch.size() * point_bytes(layout)}, batch.size()});
        last.block.write(0, std::as_bytes(std::span(batch.xyz)));
        std::size_t offset = batch.size() * sizeof(Vector3);
        for (const Field& field : batch.fields) {
            last.block.write(offset, field.bytes);
            offset += field.bytes.size();
        }
        points += batch.size();
        recycle(batch, layout);
        batches.add_to(batch, 1);
    }
    kept.emplace(std::move(blocks));
}

Batches::Batches(const Input& input, const io::ReadOptions& options)
    : input_(input), with_fields_(!options.coordinates_only) {
    if (!input.kept) blame_input([&] { reader_.emplace(input.path, options); });
}

std::optional<std::uint64_t> Batches::size() const {
    return reader_ ? reader_->size() : input_.points;
}

std::optional<Box> Batches::stated_box() const {
    return reader_ ? reader_->stated_box() : std::nullopt;
}

std::size_t Batches::add_to(Cloud& cloud, std::size_t rows) {
    const std::size_t start = cloud.size();
    for (std::size_t before = SIZE_MAX; cloud.size() != before && cloud.size() - start < rows;) {
        before = cloud.size();
        const std::size_t wanted = rows - (before - start);
        reader_ ? blame_input([&] { reader_->read_into(cloud, wanted); }) : add_kept(cloud, wanted);
    }
    return cloud.size() - start;
}

void Batches::add_kept(Cloud& cloud, std::size_t rows) {
    if (cloud.size() == 0) recycle(cloud, with_fields_ ? input_.layout : Cloud{.crs = input_.layout.crs});
    if (next_kept_ == input_.kept->size()) return;
    const Input::Kept& kept = (*input_.kept)[next_kept_];
    rows = std::min(rows, kept.rows - next_row_);
    std::size_t start = 0;
    const auto add_column = [&](auto& values, std::size_t width) {
        values.resize(values.size() + rows * width / sizeof(values[0]));
        kept.block.read(start + next_row_ * width,
                        std::as_writable_bytes(std::span(values)).last(rows * width));
        start += kept.rows * width;
    };
    add_column(cloud.xyz, sizeof(Vector3));
    for (Field& field : cloud.fields) add_column(field.bytes, width_of(field));
    next_row_ += rows;
    if (next_row_ == kept.rows) ++next_kept_, next_row_ = 0;
}

void Batches::for_each(std::size_t rows, const std::function<void(Cloud&)>& use) {
    Cloud batch, next;
    add_to(batch, rows);
    const Cloud layout = batch.select({});
    do {
        recycle(next, layout);
        auto reading = std::async(std::launch::async, [&] { add_to(next, rows); });
        use(batch);
        reading.get();
        std::swap(batch, next);
    } while (batch.size() > 0);
}

std::size_t point_bytes(const Cloud& cloud) {
    std::size_t bytes = sizeof(Vector3);
    for (const Field& field : cloud.fields) bytes += width_of(field);
    return bytes;
}

}  // namespace pointcl::survey
