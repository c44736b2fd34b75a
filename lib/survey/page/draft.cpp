#include "survey/page/draft.hpp"

#include <fmt/format.h>

#include "core/fail.hpp"
#include "survey/job/operation.hpp"

namespace pointcl::survey {

PageDraft::PageDraft(const PageOptions& options, std::size_t memory) : options_(options), memory_(memory) {
    check_page_points(options.max_points);
}

void PageDraft::add(const Cloud& batch) {
    for (const Field& field : batch.fields) {
        if (std::ranges::count(seen_fields_, field.name) == 0) seen_fields_.push_back(field.name);
    }
    if (!thinner_ || thinner_->points() == 0) {
        std::vector<std::string> wanted = options_.fields;
        if (!wanted.empty()) wanted.insert(wanted.end(), {notes.colour_by, options_.colour_by});
        std::size_t bytes = sizeof(Vector3);
        for (const Field& field : batch.fields) {
            if (wanted.empty() || std::ranges::count(wanted, field.name) > 0) bytes += width_of(field);
        }
        const std::size_t room = std::max(fewest_page_points, memory_ / Thinner::bytes_per_point(bytes));
        budget_ = std::min(options_.max_points, room);
        thinner_.emplace(budget_, notes.units.scale, std::move(wanted));
    }
    thinner_->add(batch);
}

void PageDraft::require_fields() const {
    std::vector<std::string> named = options_.fields;
    if (!options_.colour_by.empty()) named.push_back(options_.colour_by);
    for (const std::string& name : named) {
        if (std::ranges::count(seen_fields_, name) == 0 && !(annotate && name == notes.colour_by)) {
            fail(ErrorCode::invalid_argument, "there is no field '{}' to show; there are {}", name,
                 fmt::join(seen_fields_, ", "));
        }
    }
}

std::string PageDraft::html(const io::Warn& warn) {
    require_fields();
    if (!thinner_) add({});
    if (!options_.colour_by.empty()) notes.colour_by = options_.colour_by;
    notes.keep_all_fields = !options_.fields.empty();
    notes.points = thinner_->points();
    notes.valid_points = thinner_->valid_points();
    if (warn && budget_ < std::min<std::uint64_t>(options_.max_points, notes.valid_points))
        warn(fmt::format("the memory limit leaves room for only {} points in the page",
                         fmt::group_digits(budget_)));
    Thinner::Thinned shown = thinner_->result();
    thinner_.reset();
    if (annotate) annotate(shown.cloud);
    return viewer_html(scene_json(shown, notes, warn));
}

}  // namespace pointcl::survey
