#pragma once

namespace cli {

class Run;

void devices_command(Run& run);
void info_command(Run& run);
void convert_command(Run& run);
void simulate_command(Run& run);
void density_command(Run& run);
void view_command(Run& run);
void knn_command(Run& run);
void sample_command(Run& run);
void normals_command(Run& run);
void outliers_command(Run& run);
void distance_command(Run& run);
void sdf_command(Run& run);
void infer_command(Run& run);
void train_command(Run& run);
void thin_command(Run& run);
void coverage_command(Run& run);
void watch_command(Run& run);
void serve_command(Run& run);
void stream_command(Run& run);
void keys_command(Run& run);

}  // namespace cli
