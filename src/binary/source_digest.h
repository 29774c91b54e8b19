#pragma once

#include <string_view>

#include <md5.h>

#include "base/bytes.h"

namespace hotline::binary {

// As SourceFrame::file_md5 has it.
inline ByteBuffer md5_of(std::string_view content) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, bytes_of(content).data(), content.size());
  ByteBuffer digest(MD5_DIGEST_LENGTH);
  MD5Final(digest.data(), &context);
  return digest;
}

}  // namespace hotline::binary
