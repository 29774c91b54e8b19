hotline_library(tui COLD USES analysis text LINKS PkgConfig::ncursesw)

# ncurses takes a compiled entry in base 64 wherever it takes the name of a database.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fallback.terminfo)
execute_process(COMMAND ${TIC_PROGRAM} -I -0 -Q2 ${CMAKE_CURRENT_SOURCE_DIR}/fallback.terminfo
                OUTPUT_VARIABLE entry COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "b64:[A-Za-z0-9_=+/-]+" entry "${entry}")
set_property(TARGET hotline_tui APPEND PROPERTY COMPILE_DEFINITIONS FALLBACK_TERMINFO="${entry}")
