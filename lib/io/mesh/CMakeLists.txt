target_sources(pointcl_io PRIVATE
  builder.cpp child_process.cpp mesh_file.cpp mesh_text.cpp obj.cpp off.cpp ply.cpp polygon.cpp scene.cpp stl.cpp)

find_package(PkgConfig REQUIRED)
pkg_check_modules(assimp REQUIRED IMPORTED_TARGET GLOBAL assimp)
target_link_libraries(pointcl_io PRIVATE $<BUILD_INTERFACE:PkgConfig::assimp>)
