# Settings and helpers that all of our targets share.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

# pointcl_library(<target> <exported name> <sources>...) makes the shared library pointcl::<exported name>.
function(pointcl_library target exported_name)
  add_library(${target} SHARED ${ARGN})
  add_library(pointcl::${exported_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${exported_name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})  # public structs may grow
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${target} PRIVATE fmt::fmt Threads::Threads)
endfunction()

# pointcl_embed_model(<source> <name>) builds models/<name>.safetensors into a source that includes
# core/embedded_model.hpp.
function(pointcl_embed_model source name)
  set(model ${PROJECT_SOURCE_DIR}/models/${name}.safetensors)
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS POINTCL_MODEL_FILE="${model}" OBJECT_DEPENDS ${model})
endfunction()
