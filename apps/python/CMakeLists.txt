# The Python package. build/python is a folder that Python can import it from.

if(POINTCL_TEST_PYTHON)
  set(Python_EXECUTABLE ${POINTCL_TEST_PYTHON})
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/pointcl)
file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pointcl pointcl/*)
list(REMOVE_ITEM python_files __pycache__)
foreach(name IN LISTS python_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pointcl/${name} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
nanobind_add_module(pointcl_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_compile_options(nanobind-static PRIVATE -w)  # our warnings are not its own
set_target_properties(pointcl_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(pointcl_python PRIVATE POINTCL_VERSION="${PROJECT_VERSION}")
target_link_libraries(pointcl_python PRIVATE pointcl::survey fmt::fmt Threads::Threads)
# Conda's Python names its own, newer libraries in an RPATH. A RUNPATH of ours would hide that, and mix the
# system's OpenSSL and C++ runtime with conda's.
foreach(target pointcl_python pointcl_core pointcl pointcl_io pointcl_survey)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
nanobind_add_stub(pointcl_python_stub
  MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package} DEPENDS pointcl_python)
