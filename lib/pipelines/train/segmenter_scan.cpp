#include "pipelines/train/segmenter_scan.hpp"

#include <numeric>
#include <set>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/train/segmenter_defaults.hpp"
#include "survey/job/hold.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;

const Field* labels_of(const Input& input, const Cloud& cloud, const SegmenterOptions& options) {
    const bool is_named = !options.labels.empty();
    const Field* field = find_truth(input, cloud, is_named ? std::optional(options.labels) : std::nullopt);
    if (!field) refuse_input(input, "it has no field 'label' or 'classification'; name the field of labels");
    if (!is_named && options.classes.empty() && cloud.size() > 0 && is_unclassified(*field))
        refuse_input(input, "its classification is all 0 or 1, so it has no labels to learn from");
    return field;
}

void check_classes(const std::vector<LabelClass>& classes) {
    if (classes.size() < 2 || classes.size() > most_segmenter_classes) {
        fail(ErrorCode::invalid_argument, "train: a segmenter has from 2 to {} classes, not {}",
             most_segmenter_classes, classes.size());
    }
    std::set<int> seen;
    for (const auto& [name, codes] : classes) {
        if (codes.empty()) fail(ErrorCode::invalid_argument, "train: the class '{}' has no codes", name);
        for (const int code : codes) {
            if (code < 0)
                fail(ErrorCode::invalid_argument, "train: the code {} of '{}' is negative", code, name);
            if (!seen.insert(code).second)
                fail(ErrorCode::invalid_argument, "train: the code {} is given twice", code);
        }
    }
}

void check_options(const SegmenterOptions& options) {
    if (!options.classes.empty()) check_classes(options.classes);
    if (options.voxel_size != 0 && !(options.voxel_size >= 1e-4 && options.voxel_size <= 1e4)) {
        fail(ErrorCode::invalid_argument, "train: the voxel size must be from 0.0001 to 10000, not {}",
             options.voxel_size);
    }
    if (Features(options.features).has(Features::Kind::tree_position))
        fail(ErrorCode::invalid_argument, "train: the feature tree_position serves imported models only");
}

LabelledScan sorted_scan(const Cloud& cloud, const PointView& lengths, const Field& labels,
                         const LabelledScans& set) {
    LabelledScan scan;
    std::vector<std::uint32_t> column_of_row(cloud.size(), CellNumbers::none);
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        const Vector3 position = 1 / set.voxel_size * lengths[row];
        if (!holds(padded({}, 1e15), position)) continue;  // invalid, or a mark for missing data
        const auto [column, is_new] =
            scan.squares.add(square_of(cell_at(position), LabelledScan::column_voxels));
        if (is_new) scan.columns.emplace_back();
        ++scan.columns[column_of_row[row] = column].end;
    }
    std::size_t points = 0;
    for (LabelledScan::Column& column : scan.columns)
        column.first = column.end = std::exchange(points, points + column.end);

    std::vector<std::vector<int>> codes;
    codes.reserve(set.classes.size());
    for (const LabelClass& own : set.classes) codes.push_back(own.codes);
    const CodeBook book(codes);
    const Features features(set.features);
    const std::vector<float> attributes = features.attributes_of(cloud);
    const std::size_t width = features.attributes();
    scan.records = {std::vector<Record>(points), std::vector<float>(points * width)};
    scan.classes.resize(points);
    for (std::size_t row = 0; row < cloud.size(); ++row) {
        if (column_of_row[row] == CellNumbers::none) continue;
        LabelledScan::Column& column = scan.columns[column_of_row[row]];
        const std::size_t place = column.end++;
        grow(column.box, lengths[row]);
        scan.records.points[place] = {lengths[row], place};
        std::copy_n(attributes.data() + row * width, width, scan.records.attributes.data() + place * width);
        scan.classes[place] = static_cast<std::int16_t>(book.class_of(labels.value(row)));
    }
    return scan;
}

/// Holds out the strip at the high end of x that has this share of the labelled points, or of y in a scan
/// that is clearly longer that way. Returns where it begins.
std::optional<std::pair<std::size_t, double>> hold_out_strip(LabelledScan& scan, double share) {
    std::array<std::vector<double>, 2> along;
    for (const Record& point : scan.records.points) {
        for (std::size_t axis = 0; axis < 2 && scan.classes[point.id] >= 0; ++axis)
            along[axis].push_back(point.xyz[axis]);
    }
    const auto count = static_cast<double>(along[0].size());
    if (share * count < 1) return {};
    const auto quantile = [&](std::size_t axis, double below) {
        const auto rank = along[axis].begin() + static_cast<std::ptrdiff_t>(below * count);
        std::ranges::nth_element(along[axis], rank);
        return *rank;
    };
    const auto length = [&](std::size_t axis) { return quantile(axis, 0.99) - quantile(axis, 0.01); };
    const std::size_t axis = length(1) > 1.25 * length(0) ? 1 : 0;
    scan.held_out = all_space;
    scan.held_out.min[axis] = quantile(axis, 1 - share);
    return std::pair(axis, scan.held_out.min[axis]);
}

void list_teaching(LabelledScan& scan, double voxel_size) {
    for (const LabelledScan::Column& column : scan.columns) {
        CellNumbers voxels;
        for (std::size_t place = column.first; place < column.end; ++place) {
            const Vector3& point = scan.records.points[place].xyz;
            if (holds(scan.held_out, point)) continue;
            voxels.add(cell_at(1 / voxel_size * point));
            if (scan.classes[place] >= 0) scan.teaching.push_back(static_cast<std::uint32_t>(place));
        }
        scan.voxels += static_cast<double>(voxels.size());
    }
}

}  // namespace

PointSource LabelledScan::source() const {
    return [this](const Box& box, const std::function<bool(const Records&)>& take) {
        Records part;
        for (const Column& column : columns) {
            if (!touch(column.box, box)) continue;
            const std::size_t width = records.attributes.size() / records.points.size();
            part.points.assign(records.points.data() + column.first, records.points.data() + column.end);
            part.attributes.assign(records.attributes.data() + column.first * width,
                                   records.attributes.data() + column.end * width);
            keep_within(box, part);
            if (!part.points.empty() && !take(part)) return;
        }
    };
}

LabelledScans read_labelled_scans(Run& run, const TrainOptions& options) {
    const SegmenterOptions& given = options.segmenter;
    check_options(given);
    const std::size_t attributes = given.features.empty() ? 2 : Features(given.features).attributes();
    std::vector<Cloud> clouds = hold_inputs(run, true, [&](const Cloud& cloud) {
        constexpr std::size_t lists_and_tables = 32;
        return point_bytes(cloud) + sizeof(Record) + 2 * attributes * sizeof(float) + lists_and_tables;
    });
    std::vector<const Field*> labels;
    for (const Input& input : run.inputs) {
        run.check_coordinates(input);
        labels.push_back(labels_of(input, clouds[input.number], given));
    }
    run.agree_on_units();

    const std::size_t own = run.job.inputs.size();
    const auto lengths = [&](const Cloud& cloud) { return cloud.points().scaled(run.units.scale); };
    LabelledScans set{given.classes, given.features, given.voxel_size};
    if (set.classes.empty()) set.classes = default_classes(std::span(labels).first(own));
    if (set.classes.size() < 2)
        fail(ErrorCode::invalid_data,
             "train: the labels have fewer than two values, so there is nothing to tell apart");
    if (set.features.empty()) set.features = default_features(std::span(clouds).first(own));
    if (set.voxel_size == 0)
        set.voxel_size = default_voxel_size(
            lengths(*std::ranges::max_element(std::span(clouds).first(own), {}, &Cloud::size)));

    for (const Input& input : run.inputs) {
        const Cloud cloud = std::move(clouds[input.number]);
        if (const std::string name = Features(set.features).missing_field(cloud); !name.empty())
            refuse_input(input, fmt::format("the features need the field '{}', which is not there", name));
        LabelledScan& scan =
            set.scans.emplace_back(sorted_scan(cloud, lengths(cloud), *labels[input.number], set));
        if (input.number >= own) {
            scan.held_out = all_space;
        } else if (const auto strip = hold_out_strip(scan, options.test.empty() ? options.test_share : 0)) {
            const auto [axis, from] = *strip;
            set.held_out.push_back(fmt::format("{}: {} >= {:.12g}", input.path.filename().string(),
                                               "xy"[axis], from / run.units.scale[axis]));
        }
        list_teaching(scan, set.voxel_size);
        run.monitor.advance();
    }
    return set;
}

}  // namespace pointcl::survey
