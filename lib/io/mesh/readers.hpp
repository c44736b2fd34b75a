#pragma once

#include "io/mesh/builder.hpp"
#include "io/table/input_file.hpp"

/// The formats that can hold float64, which Assimp would narrow.
namespace pointcl::io::mesh {

void read_obj(InputFile& input, Builder& mesh);
void read_off(InputFile& input, Builder& mesh);
void read_ply(InputFile& input, Builder& mesh);
void read_stl(InputFile& input, Builder& mesh);

/// Reads the header alone.
bool ply_has_faces(InputFile& input);

}  // namespace pointcl::io::mesh
