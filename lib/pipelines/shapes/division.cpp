#include "pipelines/shapes/division.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <xxhash.h>

#include "core/fail.hpp"
#include "io/extension.hpp"

namespace pointcl::survey {
namespace {

using Entries = std::vector<Collection::Entry>;

void require_two_classes(const Run& run, std::size_t count) {
    if (count >= 2) return;
    fail(ErrorCode::invalid_data,
         "{}: a classifier needs two class folders or more with files to learn from, and this has {}",
         run.job.inputs.front().string(), count);
}

std::vector<Path> warn_of_faults(Run& run, const Entries& entries) {
    constexpr std::size_t most_warnings = 10;
    std::vector<Path> paths;
    for (const Collection::Entry& entry : entries) {
        if (entry.fault.empty()) continue;
        paths.push_back(entry.file.path);
        if (paths.size() <= most_warnings) run.monitor.warn()("left out " + entry.fault);
    }
    if (paths.size() > most_warnings)
        run.monitor.warn()(
            fmt::format("left out {} more files that cannot be used", paths.size() - most_warnings));
    return paths;
}

/// Moves a share of a class to `test`. The files' names decide, so that runs with other seeds compare.
void hold_out(std::vector<std::size_t>& members, double share, const Entries& entries,
              std::vector<std::size_t>& test) {
    std::ranges::stable_sort(members, {}, [&](std::size_t i) {
        const std::string name = entries[i].file.path.stem().string();
        return XXH3_64bits(name.data(), name.size());
    });
    const auto wanted = static_cast<std::size_t>(std::lround(share * static_cast<double>(members.size())));
    for (std::size_t left = std::min(wanted, members.size() - 1); left > 0; --left) {
        test.push_back(members.back());
        members.pop_back();
    }
    std::ranges::sort(members);
}

}  // namespace

std::vector<FoundFile> files_to_read(Run& run, const TrainOptions& options) {
    const auto in_classes = [&](const std::vector<Path>& roots) {
        std::vector<FoundFile> files;
        for (const Path& root : roots) {
            const std::size_t before = files.size();
            for (const FoundFile& file : find_samples(root, run.job.read.format)) {
                if (!file.class_name.empty()) {
                    files.push_back(file);
                } else if (file.split != Split::unnamed) {
                    run.monitor.warn()(file.path.parent_path().string() +
                                       ": files outside a class's folder are not used");
                }
            }
            if (files.size() == before)
                fail(ErrorCode::invalid_data, "{}: it holds no folder of a class", root.string());
        }
        return files;
    };
    const std::vector<FoundFile> own = in_classes(run.job.inputs), named = in_classes(options.test);
    const bool tests_own = named.empty() && !options.classifier.validate;
    const std::optional<Split> held_out = held_out_split(tests_own ? own : named);
    std::vector<FoundFile> files;
    std::set<std::string> classes;
    for (const FoundFile& file : own) {
        if (is_for_training(file.split)) {
            files.push_back({file.path, file.class_name, Split::train});
            classes.insert(file.class_name);
        } else if (tests_own && file.split == held_out) {
            files.push_back({file.path, file.class_name, Split::test});
        } else if (tests_own) {
            run.monitor.warn()("the validation folders are not used, since there are test folders");
        }
    }
    for (const FoundFile& file : named) {
        if (!held_out || file.split == held_out) files.push_back({file.path, file.class_name, Split::test});
    }
    require_two_classes(run, classes.size());
    const std::string extension = io::extension_of(files.front().path);
    if (!options.classifier.source && (extension == ".las" || extension == ".laz")) {
        run.monitor.warn()(
            "each folder is taken as a class of shapes; to learn the labels of the points instead, give "
            "--labels classification");
    }
    return files;
}

Division::Division(Run& run, const TrainOptions& options, const Entries& entries)
    : labels(entries.size(), -1) {
    std::map<std::string, std::vector<std::size_t>> members;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        if (!entries[i].fault.empty()) continue;
        (entries[i].file.split == Split::train ? members[entries[i].file.class_name] : test).push_back(i);
    }
    const auto is_unknown = [&](const Collection::Entry& entry) {
        return !members.contains(entry.file.class_name);
    };
    if (members.size() < 2) {
        const auto lost = std::ranges::find_if(entries, [&](const Collection::Entry& entry) {
            return is_unknown(entry) && entry.file.split == Split::train;
        });
        fail(ErrorCode::invalid_data, "no training file of the class '{}' can be used; {}",
             lost->file.class_name, lost->fault);
    }
    left_out = warn_of_faults(run, entries);
    for (const Collection::Entry& entry : entries) {
        if (!is_unknown(entry)) continue;
        if (entry.fault.empty()) {
            fail(ErrorCode::invalid_data, "{}: it is held out, but the class '{}' has no file to learn from",
                 entry.file.path.string(), entry.file.class_name);
        }
        run.monitor.warn()(
            fmt::format("'{}' is no class, since none of its files can be used", entry.file.class_name));
    }

    is_by_share = test.empty();
    for (auto& [name, own] : members) {
        classes.push_back(name);
        if (is_by_share) hold_out(own, options.test_share, entries, test);
        training.insert(training.end(), own.begin(), own.end());
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        labels[i] = static_cast<std::int32_t>(std::ranges::lower_bound(classes, entries[i].file.class_name) -
                                              classes.begin());
    }
    std::set<std::uint64_t> learnt;
    for (const std::size_t i : training) learnt.insert(entries[i].digest);
    const auto is_learnt = [&](std::size_t i) { return learnt.contains(entries[i].digest); };
    if (const auto first = std::ranges::find_if(test, is_learnt); first != test.end()) {
        run.monitor.warn()(
            fmt::format("{} of the held-out samples, such as {}, are among the training samples too",
                        std::ranges::count_if(test, is_learnt), entries[*first].file.path.string()));
    }
}

}  // namespace pointcl::survey
