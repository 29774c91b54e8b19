hotline_library(base LINKS fmt::fmt PkgConfig::libutf8proc Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(hotline_base PRIVATE HOTLINE_VERSION="${PROJECT_VERSION}")
