find_package(PROJ CONFIG REQUIRED)

target_sources(pointcl_io PRIVATE crs.cpp plan.cpp units.cpp)
target_link_libraries(pointcl_io PRIVATE PROJ::proj)
