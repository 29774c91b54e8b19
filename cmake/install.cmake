# What `cmake --install` puts in place, and the Debian package of it that `cpack` makes.
include(GNUInstallDirs)

install(TARGETS hotline)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)

# systemd finds the program in /usr/local/bin or /usr/bin. Nothing enables the unit.
install(FILES cmake/hotline.service DESTINATION lib/systemd/system)

# The program writes these when it is linked: see src/commands/CMakeLists.txt.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  set(share ${CMAKE_INSTALL_DATADIR})
  install(FILES ${generated}/man DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME hotline.1)
  install(FILES ${generated}/bash DESTINATION ${share}/bash-completion/completions RENAME hotline)
  install(FILES ${generated}/fish DESTINATION ${share}/fish/vendor_completions.d RENAME hotline.fish)
  install(FILES ${generated}/zsh DESTINATION ${share}/zsh/site-functions RENAME _hotline)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hotline authors")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "sampling profiler for Linux")
set(CPACK_PACKAGE_DESCRIPTION
    "hotline finds the function, source line, instruction or cache line that makes
a program slow, live or from a recording. It reads and writes perf's files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)

# dpkg-shlibdeps finds the libraries that are linked, and not those that are loaded on demand.
# Annotation needs LLVM. The others only add vendor events, downloads and --push.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm19")
foreach(release 14 15 16 17 18 20 21 22 23 24 25)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS " | libllvm${release}")
endforeach()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libpfm4, libdebuginfod1, libcurl4")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libc6-dbg)
include(CPack)
