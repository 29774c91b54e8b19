hotline_library(isa USES base LINKS ${ZYDIS_LIBRARY})
target_include_directories(hotline_isa SYSTEM PRIVATE ${LLVM_C_INCLUDE_DIR})
