#pragma once

#include <map>
#include <string>

#include "pipelines/train/course.hpp"

namespace pointcl::survey {

/// How far a training has come.
struct Standing {
    std::size_t steps = 0;
    /// The rest sums those of the unfinished epoch. The loss is weighted by `labelled`.
    double loss = 0;
    std::uint64_t labelled = 0;
    std::uint64_t correct = 0;
};

/// The file beside the output that a stopped run goes on from. docs/training.md has its note's format.
class Checkpoint {
public:
    /// Throws unless the file can be written.
    explicit Checkpoint(const Path& output);

    /// What the run must have in common with one that it goes on from. The plan has the caller's choices.
    void describe(const Course::Plan& plan, std::uint64_t seed);

    [[nodiscard]] bool exists() const;
    /// Throws, and leaves the file as it is, if it is damaged or another training's.
    [[nodiscard]] std::pair<Trainer, Standing> load(const Context& context,
                                                    const TrainerOptions& options) const;
    void save(const Trainer& trainer, const Standing& standing) const;
    void remove() const;

private:
    [[noreturn]] void refuse(const std::string& cause, std::string_view first_remedy = {}) const;

    Path path_;
    std::map<std::string, std::string> settings_;
};

}  // namespace pointcl::survey
