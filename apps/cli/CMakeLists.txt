file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pointcl_cli ${sources})
set_target_properties(pointcl_cli PROPERTIES OUTPUT_NAME pointcl)
target_compile_definitions(pointcl_cli PRIVATE POINTCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(pointcl_cli PRIVATE
  pointcl::pointcl pointcl::io pointcl::survey pointcl::offload pointcl_reference
  CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
