# conda-forge's compiler for glibc 2.28, with static libraries alone. scripts/build-portable gives:
#   PORTABLE_MACHINE    x86_64 or aarch64
#   PORTABLE_TOOLCHAIN  the compiler's folder
#   PORTABLE_LIBRARIES  the folder of the libraries and their headers, laid out as Debian's root is
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PORTABLE_MACHINE PORTABLE_TOOLCHAIN PORTABLE_LIBRARIES)

set(triple ${PORTABLE_MACHINE}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${PORTABLE_TOOLCHAIN}/bin/${triple}-gcc)
set(CMAKE_CXX_COMPILER ${PORTABLE_TOOLCHAIN}/bin/${triple}-g++)
if(NOT PORTABLE_MACHINE STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${PORTABLE_MACHINE})
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${PORTABLE_MACHINE} -L ${PORTABLE_TOOLCHAIN}/${triple}/sysroot)
endif()

set(CMAKE_LIBRARY_ARCHITECTURE ${PORTABLE_MACHINE}-linux-gnu)
set(usr ${PORTABLE_LIBRARIES}/usr)
set(archives ${usr}/lib/${CMAKE_LIBRARY_ARCHITECTURE})

# These come before the compiler's own headers, of which the kernel's are too old.
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${usr}/include ${usr}/include/${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES})
set(CMAKE_C_FLAGS_INIT "-ffunction-sections -fdata-sections")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})

set(CMAKE_FIND_ROOT_PATH ${PORTABLE_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_LIBRARY_PATH ${archives})
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${PORTABLE_LIBRARIES})
set(ENV{PKG_CONFIG_LIBDIR} ${archives}/pkgconfig:${usr}/share/pkgconfig)
set(PKG_CONFIG_ARGN --static)
