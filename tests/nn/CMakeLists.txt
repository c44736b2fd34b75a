find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pointcl_test(nn SOURCES ${sources} LIBRARIES pointcl::pointcl pointcl::io pointcl_reference nlohmann_json::nlohmann_json)
target_include_directories(pointcl-test-nn PRIVATE ${PROJECT_SOURCE_DIR}/lib)
