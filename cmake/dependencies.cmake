# Third-party libraries. docs/architecture.md gives the reason for each. A least version is the
# oldest that hotline is tested with. All that is missing is reported at once.

set(missing "")
macro(require found what package)
  if(NOT ${found})
    string(APPEND missing "\n  ${what}")
    list(APPEND missing_packages ${package})
  endif()
endmacro()

# It defines the target PkgConfig::MODULE.
macro(require_module module least package)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${module} QUIET IMPORTED_TARGET ${module}>=${least})
  endif()
  require(${module}_FOUND "${module} ${least} or later" ${package})
endmacro()

# For those that have neither a CMake package nor a pkg-config file everywhere. `condition` is for
# the preprocessor, after `header`. A failure is not cached, so installing the package mends it.
macro(require_header header condition what package)
  string(MAKE_C_IDENTIFIER "has_${header}" has_header)
  if(NOT ${has_header})
    try_compile(${has_header} SOURCE_FROM_CONTENT check.cpp
                "#include <${header}>\n#if !(${condition})\n#error\n#endif\nint main() {}")
  endif()
  require(${has_header} "${what}" ${package})
endmacro()

set(least_GNU 12)
set(least_Clang 19)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${least_${CMAKE_CXX_COMPILER_ID}}")
  require(OFF "g++ ${least_GNU} or clang++ ${least_Clang} or later, named in CXX" g++)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
require(PKG_CONFIG_FOUND pkg-config pkg-config)
find_program(TIC_PROGRAM tic)
require(TIC_PROGRAM "tic, of ncurses" ncurses-bin)
find_package(fmt 9.1 QUIET)
require(fmt_FOUND "fmt 9.1 or later" libfmt-dev)
find_package(nlohmann_json 3.11 QUIET)
require(nlohmann_json_FOUND "nlohmann-json 3.11 or later" nlohmann-json3-dev)

require_module(libelf 0.188 libelf-dev)
require_module(libdw 0.188 libdw-dev)
require_module(libdeflate 1.14 libdeflate-dev)
require_module(libzstd 1.5 libzstd-dev)
require_module(liblzma 5.4 liblzma-dev)
require_module(libmd 1.0 libmd-dev)
require_module(libxxhash 0.8 libxxhash-dev)
require_module(libutf8proc 2.6 libutf8proc-dev) # That is what utf8proc 2.8 tells pkg-config.
require_module(ncursesw 6.4 libncurses-dev)

require_header(boost/version.hpp "BOOST_VERSION >= 108100"
               "Boost 1.81 or later (on Debian 12, libboost1.81-dev)" libboost-dev)
require_header(protozero/version.hpp "PROTOZERO_VERSION_CODE >= 10700" "protozero 1.7 or later"
               libprotozero-dev)
require_header(linux/version.h "LINUX_VERSION_CODE >= KERNEL_VERSION(6, 1, 0)"
               "the headers of Linux 6.1 or later" linux-libc-dev)
require_header(libiberty/demangle.h "defined DMGL_NO_RECURSE_LIMIT" "libiberty of 2019 or later"
               libiberty-dev)
require_header(Zydis/Zydis.h "defined ZYDIS_MAX_OPERAND_COUNT_VISIBLE" "Zydis 4.0 or later"
               libzydis-dev)

# These three are loaded on demand, so the build needs only their headers.
require_header(elfutils/debuginfod.h 1 "libdebuginfod's header" libdebuginfod-dev)
require_header(perfmon/pfmlib.h 1 "libpfm4's header" libpfm4-dev)
require_header(curl/curl.h "LIBCURL_VERSION_NUM >= 0x075800" "the headers of libcurl 7.88 or later"
               libcurl4-openssl-dev)

if(missing)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "hotline needs these, which are missing or too old:${missing}\n"
                      "On Debian, these packages have them:\n  apt install ${missing_packages}")
endif()

find_library(IBERTY_LIBRARY iberty REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
