// The job that finds neighbours in the space of a file's columns.

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include <pointcl/features.hpp>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "io/table/words.hpp"
#include "survey/job/hold.hpp"
#include "survey/job/knn.hpp"

namespace pointcl::survey {
namespace {

/// An axis of the points, or a component of a field.
struct Channel {
    const Field* field = nullptr;
    std::size_t component = 0;
};

/// Where no name matches exactly, case and surrounding blanks do not count.
std::size_t place_of_name(const std::vector<std::string>& known, const std::string& name) {
    auto found = std::ranges::find(known, name);
    if (found == known.end())
        found = std::ranges::find(known, io::lower_case(std::string(io::trim(name))), io::lower_case);
    return static_cast<std::size_t>(found - known.begin());
}

std::vector<Channel> channels_of(const Run& run, const Cloud& cloud, const std::vector<std::string>& names) {
    std::vector<std::string> known{"x", "y", "z"};
    for (const Field& field : cloud.fields) known.push_back(field.name);
    std::vector<Channel> channels;
    for (const std::string& name : names.empty() ? known : names) {
        const std::size_t place = place_of_name(known, name);
        if (place == known.size()) {
            fail(ErrorCode::invalid_data, "{} has no field '{}'; it has {}", run.inputs.front().path.string(),
                 name, fmt::join(known, ", "));
        }
        if (place < 3) {
            channels.push_back({nullptr, place});
            continue;
        }
        const Field& field = cloud.fields[place - 3];
        for (std::size_t component = 0; component < field.components; ++component)
            channels.push_back({&field, component});
    }
    return channels;
}

/// Each channel counts from its median, so that float32 keeps the differences of map coordinates and times.
std::vector<float> centred_features(Run& run, const Cloud& cloud, const std::vector<Channel>& channels) {
    const auto value = [&](std::size_t row, const Channel& channel) {
        const std::size_t i = channel.component;
        return channel.field ? channel.field->value(row, i) : cloud.xyz[3 * row + i] * run.units.scale[i];
    };
    std::vector<double> medians, finite;
    for (const Channel& channel : channels) {
        run.monitor.advance();
        finite.clear();
        for (std::size_t row = 0; row < cloud.size(); ++row) {
            if (const double own = value(row, channel); std::isfinite(own)) finite.push_back(own);
        }
        const auto middle = finite.begin() + std::ssize(finite) / 2;
        std::ranges::nth_element(finite, middle);
        medians.push_back(finite.empty() ? 0 : *middle);
    }
    std::vector<float> features;
    features.reserve(cloud.size() * channels.size());
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        for (std::size_t i = 0; i < channels.size(); ++i)
            features.push_back(static_cast<float>(value(row, channels[i]) - medians[i]));
    }
    return features;
}

std::size_t finite_rows(std::span<const float> features, std::size_t width) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < features.size(); first += width)
        count +=
            std::ranges::all_of(features.subspan(first, width), [](float v) { return std::isfinite(v); });
    return count;
}

}  // namespace

Report feature_knn(const Job& job, const KnnFiles& files, const std::vector<std::string>& fields,
                   const KnnOptions& options) {
    const NeighborJob task(job, files, "search in feature space", options.k, max_feature_k);
    if (!files.queries.empty() || options.radius != KnnOptions{}.radius)
        fail(ErrorCode::invalid_argument, "a search in feature space takes no queries and no radius");

    return run_untiled(task.job, task.operation, [&](Run& run) {
        // The features lie on the host, on the device, and packed for the matrix product.
        const auto cost = [&](const Cloud& cloud) {
            return point_bytes(cloud) + 2 * sizeof(double) + 2 * run.operation.row_bytes() +
                   3 * sizeof(float) * channels_of(run, cloud, fields).size();
        };
        const Cloud cloud = std::move(hold_inputs(run, true, cost).front());
        const std::vector<Channel> channels = channels_of(run, cloud, fields);
        if (std::ranges::count(channels, nullptr, &Channel::field) > 0) {
            run.check_coordinates(run.inputs.front());
            run.agree_on_units();
        }
        const std::vector<float> features = centred_features(run, cloud, channels);
        const Neighbors found = pointcl::feature_knn(
            Array::upload(run.contexts().front(), features, {cloud.size(), channels.size()}),
            {.k = options.k, .method = options.method});
        write_neighbors(run, {found.indices(), found.distances()});
        run.report.valid_points = finite_rows(features, channels.size());
    });
}

}  // namespace pointcl::survey
