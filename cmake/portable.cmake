# Links everything but glibc into the program, for scripts/build-portable.

# src/isa/ finds these by name, as it would in an installed LLVM.
set(llvm_functions LLVMGetVersion LLVMCreateDisasmCPUFeatures LLVMDisasmDispose LLVMSetDisasmOptions
                   LLVMDisasmInstruction)
set(llvm_parts AArch64Utils Core Remarks BitstreamReader CodeGenTypes MCDisassembler MC
               DebugInfoCodeView BinaryFormat TargetParser Support Demangle)
foreach(backend X86 AArch64 RISCV)
  list(PREPEND llvm_parts ${backend}Disassembler ${backend}Desc ${backend}Info)
  foreach(part TargetInfo TargetMC Disassembler)
    list(APPEND llvm_functions LLVMInitialize${backend}${part})
  endforeach()
endforeach()
foreach(function ${llvm_functions})
  target_link_options(hotline PRIVATE LINKER:--require-defined=${function},--export-dynamic-symbol=${function})
endforeach()
list(TRANSFORM llvm_parts REPLACE ".+" "${PORTABLE_LIBRARIES}/usr/lib/llvm-19/lib/libLLVM\\0.a")

find_library(ZLIB_LIBRARY z REQUIRED)
find_library(ZYCORE_LIBRARY Zycore REQUIRED)
target_link_libraries(hotline_isa PUBLIC ${ZYCORE_LIBRARY})
target_link_libraries(hotline PRIVATE ${llvm_parts} ${ZLIB_LIBRARY} PkgConfig::libzstd rt)
target_sources(hotline PRIVATE ${CMAKE_CURRENT_LIST_DIR}/newer_glibc.cpp)
# LLVM's tables hold 130,000 addresses. Relocating them would add 1.6 ms and 7 MB to every run.
target_link_options(hotline PRIVATE -no-pie -static-libstdc++ -static-libgcc
                    LINKER:--gc-sections,--as-needed,-z,relro,--build-id,--strip-all,-Map=hotline.map)
