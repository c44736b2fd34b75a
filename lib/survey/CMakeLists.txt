pointcl_library(pointcl_survey survey
  simulate/echoes.cpp
  simulate/objects.cpp
  simulate/ray_caster.cpp
  simulate/scanners.cpp
  simulate/scenes.cpp
  simulate/shapes.cpp
  simulate/simulate.cpp)
target_link_libraries(pointcl_survey PUBLIC pointcl::core)
