#pragma once

#include <span>

#include "pipelines/shapes/folders.hpp"
#include "pipelines/shapes/sample.hpp"

namespace pointcl::survey {

/// Whether a training can go on without the file whose reading threw this.
bool is_fault_of_file(const Error& error);

/// The samples of a training. Those that do not fit in memory are read again for each use.
class Collection {
public:
    struct Entry {
        FoundFile file;
        std::uint64_t digest = 0;  ///< Of the sample, whatever its file's name or date.
        std::string fault;         ///< If the file cannot be used.
        std::shared_ptr<const Sample> sample;
    };

    /// Reads every file once.
    Collection(Run& run, ModelInfo model, const std::vector<FoundFile>& files);

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] SharedSamples samples(std::span<const std::size_t> numbers) const;

private:
    [[nodiscard]] std::shared_ptr<const Sample> read(const Entry& entry) const;

    Run& run_;
    ModelInfo model_;
    std::vector<Entry> entries_;
};

}  // namespace pointcl::survey
