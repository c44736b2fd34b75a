target_sources(pointcl_io PRIVATE description.cpp fields.cpp pages.cpp source.cpp value_reader.cpp)

find_package(pugixml REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET GLOBAL libisal)
target_link_libraries(pointcl_io PRIVATE $<BUILD_INTERFACE:pugixml::pugixml> $<BUILD_INTERFACE:PkgConfig::isal>)
