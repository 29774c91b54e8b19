hotline_library(commands COLD USES session text tui export push)

# NAME_command.cpp defines make_NAME_command(), and that makes it a subcommand.
file(GLOB command_list CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_command.cpp)
list(TRANSFORM command_list REPLACE "(.*)_command.cpp" "HOTLINE_COMMAND(\\1)")
list(JOIN command_list "\n" command_list)
file(CONFIGURE OUTPUT command_list.inc CONTENT "${command_list}\n")
target_include_directories(hotline_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(hotline main.cpp)
target_link_libraries(hotline PRIVATE hotline_commands)

# The man page and the completion scripts are made from the commands' own options.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  foreach(kind man bash zsh fish)
    add_custom_command(TARGET hotline POST_BUILD
      COMMAND hotline generate ${kind} > ${PROJECT_BINARY_DIR}/generated/${kind})
  endforeach()
endif()
