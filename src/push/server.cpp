#include "push/server.h"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/optional_libraries.h"
#include "base/shared_library.h"
#include "base/string_tools.h"
#include "base/version.h"

namespace hotline::push {
namespace {

constexpr std::string_view push_endpoint = "/push.v1.PusherService/Push";
constexpr long longest_request_seconds = 30;
constexpr size_t longest_quoted_answer = 200;
constexpr size_t longest_credentials = 64 << 10;

SharedLibrary load_curl() {
  const Lookup<SharedLibrary> library = SharedLibrary::load(libcurl.file_name);
  if (!library)
    throw Error("--push needs libcurl: " + library.miss().reason,
                fmt::format("install it; Debian's package is {}", libcurl.debian_package));
  return *library;
}

// Anything else could end a header and begin another.
bool fits_in_a_header(std::string_view text) {
  return std::ranges::none_of(text, [](u8 letter) { return letter < ' ' || letter == 0x7f; });
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

size_t keep_start_of_answer(const char* bytes, size_t /*one*/, size_t size, void* answer) {
  auto& text = *static_cast<std::string*>(answer);
  text.append(bytes, std::min(size, longest_quoted_answer - text.size()));
  return size;
}

int ask_whether_to_give_up(void* question, curl_off_t /*to_get*/, curl_off_t /*got*/,
                           curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return (*static_cast<const std::function<bool()>*>(question))() ? 1 : 0;
}

Server::Answer answer_to_status(long status, std::string_view text) {
  using enum Server::Answer::Verdict;
  if (status >= 200 && status < 300) return {};
  const char* remedy = status == 401 || status == 403  ? "; check the credentials and --tenant"
                       : status == 404 || status < 400 ? "; give the URL of Pyroscope itself"
                                                       : "";
  // These are about the profile. All else may be mended while it waits.
  const bool is_final = status == 400 || status == 413 || status == 415 || status == 422;
  return {is_final ? rejected : try_again,
          fmt::format("it answers with status {}{}{}", status,
                      text.empty() ? "" : fmt::format(" ({})", text), remedy)};
}

}  // namespace

struct Server::Curl {
  SharedLibrary library = load_curl();

  template <typename Function>
  Function need(const char* name) const {
    if (const auto function = library.find<Function>(name)) return function;
    throw Error("this libcurl is too old for --push", "install version 7.62 or later");
  }
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name of a member.
#define HOTLINE_CURL(name) decltype(&curl_##name) name = need<decltype(&curl_##name)>("curl_" #name)
  HOTLINE_CURL(easy_init);
  HOTLINE_CURL(easy_cleanup);
  HOTLINE_CURL(easy_reset);
  HOTLINE_CURL(easy_setopt);
  HOTLINE_CURL(easy_perform);
  HOTLINE_CURL(easy_getinfo);
  HOTLINE_CURL(easy_strerror);
  HOTLINE_CURL(url);
  HOTLINE_CURL(url_set);
  HOTLINE_CURL(url_get);
  HOTLINE_CURL(url_cleanup);
  HOTLINE_CURL(free);
#undef HOTLINE_CURL

  // One handle keeps its connection from one request to the next.
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{easy_init(), easy_cleanup};

  template <typename Value>
  void set(CURLoption option, Value value) const {
    easy_setopt(handle.get(), option, value);
  }
};

Server::Server(ServerOptions options)
    : options_(std::move(options)), curl_(std::make_unique<Curl>()) {
  if (!curl_->handle) throw Error("libcurl cannot start");
  if (!fits_in_a_header(options_.tenant))
    throw UsageError("--tenant has a control character", "give the tenant's id alone");
  check_url();
}

Server::~Server() = default;

void Server::check_url() {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_->url(), curl_->url_cleanup);
  const bool is_valid =
      curl_->url_set(url.get(), CURLUPART_URL, options_.url.c_str(), 0) == CURLUE_OK;
  const auto part = [&](CURLUPart which) -> std::optional<std::string> {
    char* text = nullptr;
    if (curl_->url_get(url.get(), which, &text, 0) != CURLUE_OK) return std::nullopt;
    return std::unique_ptr<char, decltype(&curl_free)>(text, curl_->free).get();
  };
  const std::string scheme = part(CURLUPART_SCHEME).value_or("");
  if (!is_valid || (scheme != "http" && scheme != "https")) {
    throw UsageError("--push has no URL of a web server", "write it like http://pyroscope:4040");
  }
  if (part(CURLUPART_USER) || part(CURLUPART_PASSWORD) || part(CURLUPART_QUERY) ||
      part(CURLUPART_FRAGMENT)) {
    throw UsageError(
        "the URL of --push may have no user, password or query, since every user can read a "
        "command line",
        fmt::format("put credentials in {}, or in a file named by --push-credentials",
                    credentials_variable));
  }
  is_local_ = is_loopback(part(CURLUPART_HOST).value_or(""));
  if (!credentials().empty() && scheme == "http" && !is_local_) {
    throw UsageError("the credentials would cross the network in clear",
                     "give --push an https URL");
  }
  if (options_.url.ends_with(push_endpoint))
    options_.url.resize(options_.url.size() - push_endpoint.size());
  while (options_.url.ends_with('/')) options_.url.pop_back();
}

std::string Server::credentials() const {
  const std::string& path = options_.credentials_file;
  const Lookup<std::string> text =
      path.empty() ? options_.credentials : read_file(path, longest_credentials);
  // The name is left out, in case it is the secret itself.
  if (!text)
    throw Error("cannot read the file of --push-credentials: " + text.miss().reason,
                "name a file that holds them");
  const std::string_view line = trim(without_byte_order_mark(*text));
  if (!fits_in_a_header(line) || (line.empty() && !path.empty())) {
    throw Error("the credentials are not one line of text",
                "give USER:PASSWORD, or a bearer token");
  }
  return std::string(line);
}

Server::Answer Server::push(const std::string& request,
                            const std::function<bool()>& should_give_up) try {
  const std::string secret = credentials();
  const bool is_token = !secret.empty() && secret.find(':') == secret.npos;
  // Without the empty "Expect", curl would wait for leave to send a large body.
  std::vector<std::string> headers{"Content-Type: application/proto", "Connect-Protocol-Version: 1",
                                   "Expect:", fmt::format("User-Agent: hotline/{}", version())};
  if (is_token) headers.push_back("Authorization: Bearer " + secret);
  if (!options_.tenant.empty()) headers.push_back("X-Scope-OrgID: " + options_.tenant);
  std::vector<curl_slist> list(headers.size());
  for (size_t index = 0; index < list.size(); ++index) {
    list[index] = {headers[index].data(), index + 1 < list.size() ? &list[index + 1] : nullptr};
  }

  const Curl& curl = *curl_;
  std::string answer;
  curl.easy_reset(curl.handle.get());
  curl.set(CURLOPT_URL, (options_.url + std::string(push_endpoint)).c_str());
  curl.set(CURLOPT_HTTPHEADER, list.data());
  if (!secret.empty() && !is_token) curl.set(CURLOPT_USERPWD, secret.c_str());
  if (is_local_) curl.set(CURLOPT_PROXY, "");
  curl.set(CURLOPT_POSTFIELDS, request.data());
  curl.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.size()));
  curl.set(CURLOPT_WRITEFUNCTION, keep_start_of_answer);
  curl.set(CURLOPT_WRITEDATA, &answer);
  curl.set(CURLOPT_XFERINFOFUNCTION, ask_whether_to_give_up);
  curl.set(CURLOPT_XFERINFODATA, &should_give_up);
  curl.set(CURLOPT_NOPROGRESS, 0L);
  curl.set(CURLOPT_NOSIGNAL, 1L);
  curl.set(CURLOPT_TIMEOUT, longest_request_seconds);
  if (const CURLcode failure = curl.easy_perform(curl.handle.get()); failure != CURLE_OK) {
    return {Answer::Verdict::try_again, failure == CURLE_ABORTED_BY_CALLBACK
                                            ? "it is too slow to answer"
                                            : curl.easy_strerror(failure)};
  }
  long status = 0;
  curl.easy_getinfo(curl.handle.get(), CURLINFO_RESPONSE_CODE, &status);
  // A server may repeat the credentials in its answer, in any form.
  return answer_to_status(status, secret.empty() ? trim(answer) : "");
} catch (const Error& error) {
  return {Answer::Verdict::try_again, error.message()};
}

}  // namespace hotline::push
