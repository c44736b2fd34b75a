#pragma once

#include "bench.hpp"

/// Batches for networks, from the sample data if there is any, and else generated.
namespace bench {

/// float32 [clouds, points, channels]
struct Clouds {
    pointcl::Shape shape;
    std::vector<float> values;
};

/// Points from the surfaces of meshes, in the unit ball.
Clouds shapes(const Bench& bench, std::size_t clouds, std::size_t points);

/// Columns of rooms, with the nine channels of S3DIS. One of more than 4096 points joins neighbouring
/// columns.
Clouds blocks(const Bench& bench, std::size_t clouds, std::size_t points);

struct LabelledBlocks {
    Clouds input;
    std::vector<int> truth;
    std::vector<int> upstream;  ///< What the trained DGCNN of the sample data gives in its authors' code.
};

/// Two rooms of S3DIS that were left out of that network's training. It needs the sample data.
LabelledBlocks labelled_rooms(const Bench& bench);

/// Says so if there is no sample data.
void note_generated_clouds(const Bench& bench, const std::string& suite);

}  // namespace bench
