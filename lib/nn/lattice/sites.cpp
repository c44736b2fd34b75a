#include <pointcl/sites.hpp>

#include <numeric>
#include <span>

#include <fmt/ranges.h>

#include "nn/lattice/site_table.hpp"
#include "nn/sparse/rules.hpp"
#include "runtime/array.hpp"
#include "spatial/batch/batch.hpp"

namespace pointcl {

struct Sites::Impl {
    Context context;
    SiteGrid grid;
    nn::SiteTable table;
};

namespace nn {
namespace {

Kernel sites_kernel(Runtime& runtime, std::string_view name) {
    return runtime.kernel({"nn/lattice/sites.cl"}, name);
}

bool is_inside(const SiteBox& box, std::int64_t largest_sum, const SiteGrid& grid) {
    return box_of(grid).holds(box) && (!corner_of(grid) || largest_sum < corner_of(grid));
}

void refuse_site_outside(const std::vector<Int4>& sites, const SiteGrid& grid) {
    for (std::size_t row = 0; row < sites.size(); ++row) {
        const Int4& site = sites[row];
        if (is_inside({site, site}, std::accumulate(site.begin(), site.end(), std::int64_t{0}), grid))
            continue;
        const auto coordinates = std::span(site).last(grid.dimensions);
        if (grid.size.empty()) {
            fail(ErrorCode::unsupported,
                 "Sites: the coordinates {} of row {} are out of range: the limit is 2^30 from 0",
                 coordinates, row);
        }
        fail(ErrorCode::invalid_data,
             "Sites: the coordinates {} of row {} are out of range: the {}grid has the size {}", coordinates,
             row, corner_of(grid) ? "tetrahedral " : "", grid.size);
    }
}

void refuse_repeated_site(Runtime& runtime, const SiteRows& rows, const SortedKeys& sorted,
                          const SiteGrid& grid) {
    const auto places = runtime.download<std::uint32_t>(sorted.places, rows.count + 1);
    const std::size_t repeat = std::ranges::adjacent_find(places) - places.begin();
    const auto twins = runtime.download<std::uint32_t>(sorted.order, 2, repeat - 1);
    const Int4 site = runtime.download<Int4>(rows.sites, 1, twins[0]).front();
    fail(ErrorCode::invalid_data, "Sites: rows {} and {} are both the site {} of one cloud", twins[0],
         twins[1], std::span(site).last(grid.dimensions));
}

SiteTable load_sites(Runtime& runtime, const Array& coordinates, const SiteGrid& grid,
                     const Offsets& offsets) {
    const std::size_t clouds = offsets.size() - 1;
    const SiteRows rows(runtime, coordinates.shape()[0]);
    if (rows.count == 0) return empty_table(clouds);
    runtime.launch(sites_kernel(runtime, "load_sites"), rows.count,
                   {device_buffer(coordinates), rows.count, grid.dimensions, upload_offsets(runtime, offsets),
                    clouds, rows.sites, rows.clouds});
    const Extent extent = extent_of(runtime, rows, clouds);
    if (!is_inside(extent.box, extent.largest_sum, grid))
        refuse_site_outside(runtime.download<Int4>(rows.sites, rows.count), grid);
    if (extent.descents == 0) return {offsets, extent.box, rows};

    auto [table, sorted] = sort_rows(runtime, rows, clouds, extent.box);
    if (table.rows.count != rows.count) refuse_repeated_site(runtime, rows, sorted, grid);
    table.order = sorted.order;
    return table;
}

}  // namespace

Sites make_sites(const Context& context, const SiteGrid& grid, SiteTable table) {
    using Parts = detail::Access::Impl<Sites>;
    return detail::Access::wrap<Sites>(std::make_shared<const Parts>(Parts{context, grid, std::move(table)}));
}

const SiteTable& table_of(const Sites& sites) {
    return detail::Access::impl(sites)->table;
}

const Context& context_of(const Sites& sites) {
    return detail::Access::impl(sites)->context;
}

}  // namespace nn

Sites::Sites(const Array& coordinates, const SiteGrid& grid, const Offsets& offsets) {
    const SiteGrid checked = nn::on_behalf_of("Sites", [&] { return nn::checked_grid(grid); });
    const Shape& shape = coordinates.shape();
    if (coordinates.type() != DataType::int32 || shape.size() != 2 || shape[1] != grid.dimensions) {
        fail(ErrorCode::invalid_argument, "Sites: the coordinates must be int32 [N, {}], not {} {}",
             grid.dimensions, name_of(coordinates.type()), shape);
    }
    require_int32_rows(shape[0], "Sites");
    const Offsets starts = checked_offsets(offsets, shape[0], "Sites");
    const Context& context = context_of(coordinates);
    Runtime& runtime = runtime_of(context);
    *this = nn::make_sites(context, checked, runtime.stage("sites", [&] {
        return nn::load_sites(runtime, coordinates, checked, starts);
    }));
}

std::size_t Sites::size() const {
    return impl_->table.rows.count;
}

const SiteGrid& Sites::grid() const {
    return impl_->grid;
}

const Offsets& Sites::offsets() const {
    return impl_->table.offsets;
}

Array Sites::coordinates() const {
    Runtime& runtime = runtime_of(impl_->context);
    const Shape shape{size(), grid().dimensions};
    return runtime.stage("sites", [&] {
        const Buffer values = runtime.allocate(byte_size(DataType::int32, shape));
        runtime.launch(nn::sites_kernel(runtime, "store_sites"), size(),
                       {impl_->table.rows.sites, impl_->table.order, size(), shape[1], values});
        return make_array({impl_->context, DataType::int32, shape, values});
    });
}

Sites Sites::join(const std::vector<Sites>& parts) {
    if (parts.empty()) fail(ErrorCode::invalid_argument, "Sites::join: there are no parts");
    const Impl& first = *parts.front().impl_;
    nn::SiteTable all = nn::empty_table(0);
    bool has_order = false;
    for (const Sites& part : parts) {
        require_same_context(first.context, part.impl_->context, "Sites::join");
        if (part.grid() != first.grid)
            fail(ErrorCode::invalid_argument, "Sites::join: the parts' grids differ");
        const std::int64_t before = all.offsets.back();
        for (const std::int64_t end : std::span(part.offsets()).subspan(1))
            all.offsets.push_back(before + end);
        all.box.add(part.impl_->table.box);
        has_order |= part.impl_->table.order.bytes() > 0;
    }
    const auto count = static_cast<std::size_t>(all.offsets.back());
    require_int32_rows(count, "Sites::join");

    Runtime& runtime = runtime_of(first.context);
    runtime.stage("sites", [&] {
        all.rows = nn::SiteRows(runtime, count);
        if (has_order) all.order = nn::work_buffer(runtime, count * 4);
        std::size_t cloud = 0;
        for (const Sites& part : parts) {
            const nn::SiteTable& table = part.impl_->table;
            runtime.launch(nn::sites_kernel(runtime, "append_sites"), part.size(),
                           {table.rows.sites, table.rows.clouds, table.order, part.size(), all.offsets[cloud],
                            cloud, all.rows.sites, all.rows.clouds, all.order});
            cloud += table.clouds();
        }
    });
    return nn::make_sites(first.context, first.grid, std::move(all));
}

}  // namespace pointcl
