include(EmbedFont)
find_package(PNG 1.6.22 REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb DOC "Headers of stb (libstb-dev)" REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp DOC "Headers of UTF8-CPP (libutfcpp-dev)" REQUIRED)
find_package(cereal REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TIFF REQUIRED)
find_path(GEOTIFF_INCLUDE_DIR geotiff.h PATH_SUFFIXES geotiff libgeotiff DOC "libgeotiff-dev" REQUIRED)
find_library(GEOTIFF_LIBRARY geotiff DOC "libgeotiff-dev" REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

pointcl_embed_font(${CMAKE_CURRENT_BINARY_DIR}/embedded_font.cpp)

file(GLOB viewer CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/viewer/*)
add_custom_command(OUTPUT viewer_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/apps/viewer -DOUTPUT=viewer_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedViewer.cmake
  DEPENDS ${viewer} ${PROJECT_SOURCE_DIR}/cmake/EmbedViewer.cmake
  COMMENT "Embedding the viewer"
  VERBATIM)

pointcl_embed_model(${PROJECT_SOURCE_DIR}/lib/pipelines/scenes/airborne.cpp airborne)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../pipelines/*.cpp)
pointcl_library(pointcl_survey survey ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_font.cpp viewer_files.cpp)
target_include_directories(pointcl_survey SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR} ${GEOTIFF_INCLUDE_DIR})
target_link_libraries(pointcl_survey PUBLIC pointcl::pointcl pointcl::io PRIVATE
  PNG::PNG PkgConfig::xxhash PkgConfig::isal PkgConfig::httplib nlohmann_json::nlohmann_json OpenSSL::Crypto
  cereal::cereal Eigen3::Eigen TIFF::TIFF ${GEOTIFF_LIBRARY})
