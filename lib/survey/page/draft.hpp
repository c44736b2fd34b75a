#pragma once

#include "survey/page/scene.hpp"

namespace pointcl::survey {

/// A page in the making: it takes a job's points batch by batch, in bounded memory.
class PageDraft {
public:
    /// Throws for options that cannot work. Within `memory` bytes it may keep fewer points than they ask.
    PageDraft(const PageOptions& options, std::size_t memory);

    SceneNotes notes;  ///< Its units and `colour_by` must be set before the first point.

    /// May add the field `notes.colour_by` to the points that were kept.
    std::function<void(Cloud&)> annotate;

    void add(const Cloud& batch);
    /// Throws unless the batches so far had every field that the options name.
    void require_fields() const;
    [[nodiscard]] std::string html(const io::Warn& warn);

private:
    const PageOptions& options_;
    std::size_t memory_;
    std::size_t budget_ = 0;
    std::vector<std::string> seen_fields_{"z"};
    std::optional<Thinner> thinner_;
};

}  // namespace pointcl::survey
