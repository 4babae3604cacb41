#include "tuner/server.h"

#include <fmt/core.h>
#include <httplib.h>
#include "core/text.h"
#include "io/bytes.h"
#include "io/document/json.h"

namespace lambent {
namespace {

constexpr std::size_t most_request_bytes = std::size_t{1} << 20U;
constexpr const char* json_type = "application/json; charset=utf-8";  // the library would compress plain JSON, slowly

const std::map<std::string, std::string>& tuner_modules() {
  static const std::map<std::string, std::string> modules{
#include "tuner_modules.inc"
  };
  return modules;
}

/// An import map adds the token to the address of each module.
std::string tuner_page(const std::string& token) {
  const char* const page =
#include "tuner.html.inc"
      ;
  Json imports;
  for (const auto& [name, text] : tuner_modules())
    imports["/" + name + ".js"] = fmt::format("/{}.js?token={}", name, token);
  return fill_page(page, to_text({{"imports", imports}}));
}

/// A browser keeps unsaved changes for each port apart, so a scene gets the same port each time, if that is free.
int bind_usual_port(httplib::Server& server, const std::string& host, const std::string& scene_id) {
  const int port = 20000 + std::stoi(scene_id.substr(0, 6), nullptr, 16) % 10000;  // below those that Linux hands out
  if (server.bind_to_port(host, port)) return port;
  server.stop();  // or newer versions of the library refuse another attempt
  return server.bind_to_any_port(host);
}

/// The status with which a request is refused before its body is read, or 0. Host and Origin keep out other sites'
/// pages, and the token other users of the machine.
int refusal_of(const httplib::Request& request, const std::string& token) {
  const std::string host = request.get_header_value("Host");
  const std::string name = host.substr(0, host.find(':'));  // a tunnel may change the port
  if (name != "127.0.0.1" && name != "localhost") return 403;
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) return 403;
  if (digest_of(request.get_param_value("token")) != digest_of(token)) return 403;  // in a time that tells nothing
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) return 411;
  if (request.method != "GET" && !request.has_header("Content-Length")) return 411;
  if (!request.has_header("Content-Length")) return 0;
  return parse_number<std::size_t>(request.get_header_value("Content-Length")).value_or(SIZE_MAX) > most_request_bytes
             ? 413
             : 0;
}

void send_pixels(const Image& image, httplib::Response& response) {
  response.set_header("Image-Size", fmt::format("{} {}", image.width, image.height));
  response.set_content(std::string{pixel_data(image)}, "application/octet-stream");
}

void add_route(httplib::Server& server, const std::string& path,
               const std::function<void(const Value&, httplib::Response&)>& answer) {
  server.Post(path, [answer](const httplib::Request& request, httplib::Response& response) {
    const auto fail = [&](int status, const std::string& message) {
      response.status = status;
      response.set_content(to_text({{"error", message}}), json_type);
    };
    try {
      answer(Value{parse_json_text("request", request.body)}, response);
    } catch (const InputError& error) {
      const Diagnostic& fault = error.diagnostic();
      const bool in_file = fault.place.file != "request" && fault.place.file != "tune";
      const std::string subject = fault.key.empty() ? "" : fault.key + ": ";
      fail(400, in_file && !fault.place.file.empty() ? describe(fault, "error") : subject + fault.message);
    } catch (const StaleRequest& error) {
      fail(409, error.what());
    } catch (const std::exception& error) {
      fail(500, error.what());
    }
  });
}

void add_routes(httplib::Server& server, Tuner& tuner, const std::string& token) {
  server.Get("/", [token](const httplib::Request&, httplib::Response& response) {
    response.set_content(tuner_page(token), "text/html; charset=utf-8");
  });
  for (const auto& module : tuner_modules()) {
    server.Get("/" + module.first + ".js", [&module](const httplib::Request&, httplib::Response& response) {
      response.set_content(module.second, "text/javascript; charset=utf-8");
    });
  }
  const std::map<std::string, Json (Tuner::*)(const Value&)> questions{
      {"/state", &Tuner::state}, {"/poll", &Tuner::poll}, {"/snapshot", &Tuner::snapshot}, {"/stop", &Tuner::stop},
      {"/probe", &Tuner::probe}, {"/fit", &Tuner::fit},   {"/save", &Tuner::save}};
  for (const auto& question : questions) {
    add_route(server, question.first,
              [&tuner, ask = question.second](const Value& request, httplib::Response& response) {
                response.set_content(to_text((tuner.*ask)(request)), json_type);
              });
  }
  add_route(server, "/target",
            [&tuner](const Value&, httplib::Response& response) { send_pixels(tuner.target(), response); });
  add_route(server, "/frame", [&tuner](const Value& request, httplib::Response& response) {
    const std::optional<TunerFrame> frame = tuner.frame(request);
    response.status = frame ? 200 : 204;
    if (frame && frame->is_final) response.set_header("Image-Final", "yes");
    if (frame) send_pixels(frame->image, response);
  });
}

}  // namespace

void serve(Tuner& tuner, int port, const std::function<void(const std::string& address)>& announce) {
  const std::string token = random_token();
  httplib::Server server;
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_payload_max_length(most_request_bytes);
  server.set_socket_options([](socket_t socket) {  // by default the library lets another program share the port
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'self' 'unsafe-inline'; connect-src "
        "'self'; img-src data:; frame-ancestors 'none'"},
       {"Referrer-Policy", "no-referrer"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const int refusal = refusal_of(request, token);
    if (refusal == 0) return httplib::Server::HandlerResponse::Unhandled;
    response.status = refusal;
    response.set_content(refusal == 403 ? "Open the whole address that lambent tune printed.\n"
                                        : "The request is too large, or gives no length.\n",
                         "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  add_routes(server, tuner, token);
  const char* const host = "127.0.0.1";
  const int bound = port == 0 ? bind_usual_port(server, host, tuner.id()) : port;
  if (bound < 0 || (port != 0 && !server.bind_to_port(host, port)))
    throw SystemError{fmt::format("cannot listen on port {}; without --port a free one is taken", port)};
  announce(fmt::format("http://{}:{}/?token={}", host, bound, token));
  if (!server.listen_after_bind()) throw SystemError{"the server stopped"};
}

}  // namespace lambent
