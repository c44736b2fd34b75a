include(EmbedFont)
find_package(PNG 1.6.22 REQUIRED)
find_path(STB_INCLUDE_DIR stb_truetype.h PATH_SUFFIXES stb DOC "Headers of stb (libstb-dev)" REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp DOC "Headers of UTF8-CPP (libutfcpp-dev)" REQUIRED)

pointcl_embed_font(${CMAKE_CURRENT_BINARY_DIR}/embedded_font.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
pointcl_library(pointcl_survey survey ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_font.cpp)
target_include_directories(pointcl_survey SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
target_link_libraries(pointcl_survey PUBLIC pointcl::pointcl pointcl::io PRIVATE PNG::PNG PkgConfig::xxhash)
