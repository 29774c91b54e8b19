# cmake -DINPUT=FILE -DOUTPUT=FILE -P embed.cmake
#
# Writes a file's bytes as the elements of a C++ array.
file(READ ${INPUT} digits HEX)
string(REGEX REPLACE ".." "0x\\0," elements "${digits}")
file(WRITE ${OUTPUT} "${elements}\n")
