#include "pipelines/shapes/collection.hpp"

#include <xxhash.h>

#include "core/parallel.hpp"

namespace pointcl::survey {
namespace {

struct Contents {
    std::uint64_t digest = 0;
    std::size_t bytes = 0;

    explicit Contents(const Sample& sample) {
        if (const auto* mesh = std::get_if<Mesh>(&sample)) {
            add(mesh->vertices);
            add(mesh->triangles);
        } else if (const auto* drawing = std::get_if<Drawing>(&sample)) {
            for (const Polyline& line : *drawing) add(line);
        } else {
            add(std::get<Changes>(sample).coordinates);
            add(std::get<Changes>(sample).features);
        }
    }

    template <class T>
    void add(const std::vector<T>& values) {
        digest = XXH3_64bits_withSeed(values.data(), values.size() * sizeof(T), digest);
        bytes += sizeof(std::vector<T>) + values.capacity() * sizeof(T);
    }
};

}  // namespace

bool is_fault_of_file(const Error& error) {
    using enum ErrorCode;
    return error.code() == invalid_data || error.code() == unsupported || error.code() == io ||
           (error.code() == invalid_argument && dynamic_cast<const BadInput*>(&error));
}

Collection::Collection(Run& run, ModelInfo model, const std::vector<FoundFile>& files)
    : run_(run), model_(std::move(model)), entries_(files.size()) {
    const std::size_t room = run.memory.whole_bytes() / 2;  // the rest is for a file being read, and batches
    std::atomic<std::size_t> held = 0;
    const auto take_in = [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
            Entry& entry = entries_[i] = {files[i]};
            try {
                const std::shared_ptr<const Sample> sample = read(entry);
                const Contents contents(*sample);
                entry.digest = contents.digest;
                const std::size_t with_it = held += contents.bytes;
                if (with_it <= room) entry.sample = sample;
            } catch (const Error& error) {
                if (!is_fault_of_file(error)) {
                    run.monitor.stop(std::current_exception());
                    throw;
                }
                entry.fault = error.what();
            }
            run.monitor.advance(1);
        }
    };
    run.monitor.expect(files.size(), "read");
    // Under a memory limit, one file at a time.
    run.monitor.timed("read",
                      [&] { parallel_for(files.size(), run.job.memory_limit ? files.size() : 1, take_in); });
    run.monitor.expect(0);
}

std::shared_ptr<const Sample> Collection::read(const Entry& entry) const {
    const Input input{entry.file.path};
    return std::make_shared<const Sample>(read_sample({run_, input}, model_));
}

SharedSamples Collection::samples(std::span<const std::size_t> numbers) const {
    SharedSamples found;
    found.reserve(numbers.size());
    for (const std::size_t number : numbers) {
        const Entry& entry = entries_[number];
        found.push_back(entry.sample ? entry.sample : read(entry));
        if (!entry.sample && Contents(*found.back()).digest != entry.digest)
            Input{entry.file.path}.fail_as_changed();
    }
    return found;
}

}  // namespace pointcl::survey
