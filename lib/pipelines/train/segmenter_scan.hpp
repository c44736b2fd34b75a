#pragma once

#include <pointcl/train_job.hpp>

#include "pipelines/scenes/features.hpp"
#include "pipelines/scenes/segmenter.hpp"

namespace pointcl::survey {

/// The valid points of a labelled file in memory, sorted into square columns.
struct LabelledScan {
    static constexpr std::int64_t column_voxels = 8;

    struct Column {
        std::size_t first = 0;
        std::size_t end = 0;
        Box box = no_box;
    };

    Records records;                    ///< Each point's id is its place here.
    std::vector<std::int16_t> classes;  ///< -1 where a label counts for nothing.
    CellNumbers squares;
    std::vector<Column> columns;  ///< One for each square.

    Box held_out = no_box;                ///< Training sees no point in it.
    std::vector<std::uint32_t> teaching;  ///< The points outside it that have a class.
    double voxels = 0;                    ///< Outside it.

    /// For a Segmenter.
    [[nodiscard]] PointSource source() const;
};

/// What a segmenter learns from, with the defaults of its options filled in.
struct LabelledScans {
    std::vector<LabelClass> classes;
    std::vector<std::string> features;
    double voxel_size = 0;
    std::vector<LabelledScan> scans;
    std::vector<std::string> held_out;  ///< A line on each area that was cut from a file.
};

/// Reads the run's inputs. Those after the job's own are held out whole; without any, a strip of each is.
LabelledScans read_labelled_scans(Run& run, const TrainOptions& options);

}  // namespace pointcl::survey
