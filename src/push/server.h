#pragma once

#include <functional>
#include <memory>
#include <string>

namespace hotline::push {

// The variable that may hold the credentials.
constexpr const char* credentials_variable = "HOTLINE_PUSH_CREDENTIALS";

struct ServerOptions {
  std::string url;
  std::string credentials_file;  // It is read for each request, so that it can be replaced.
  std::string credentials;       // Without a file: "USER:PASSWORD", a bearer token, or nothing.
  std::string tenant;
};

// A Grafana Pyroscope server, through libcurl. For one thread at a time.
class Server {
 public:
  struct Answer {
    enum class Verdict { accepted, try_again, rejected };

    Verdict verdict = Verdict::accepted;
    std::string problem;  // For the user. It never holds the credentials.
  };

  // Sends nothing yet. Throws Error, which never quotes the URL, since that may hold a password.
  explicit Server(ServerOptions options);
  ~Server();

  const std::string& url() const { return options_.url; }

  // `request` is a push.v1.PushRequest. `should_give_up` is asked about once a second.
  Answer push(const std::string& request, const std::function<bool()>& should_give_up);

 private:
  struct Curl;

  void check_url();
  std::string credentials() const;

  ServerOptions options_;
  std::unique_ptr<Curl> curl_;
  bool is_local_ = false;
};

}  // namespace hotline::push
