# Third-party libraries. docs/architecture.md gives the reason for each.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

foreach(package libelf libdw libdeflate libzstd liblzma libmd libxxhash)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

find_library(IBERTY_LIBRARY iberty REQUIRED)
find_library(NCURSES_LIBRARY ncursesw REQUIRED)
find_library(TINFO_LIBRARY tinfo REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
