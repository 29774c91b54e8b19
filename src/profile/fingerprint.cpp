#include "profile/fingerprint.h"

#include <xxhash.h>

namespace hotline::profile {

Fingerprint Fingerprint::followed_by(std::string_view text) const {
  const XXH128_hash_t digest =
      text.empty() ? XXH128_hash_t{} : XXH3_128bits(text.data(), text.size());
  return followed_by(digest.low64, digest.high64);
}

}  // namespace hotline::profile
