#include "support/browser.h"

#include <openssl/evp.h>
#include <unistd.h>

namespace lambent {

Browser::Browser() {
  const std::string before_port = "started successfully on port ";
  const auto has_said = [&](const std::string& text) {
    return contains(driver_->out(), text) && driver_->out().ends_with('\n');
  };
  // It picks a port that is free under IPv6, and exits if IPv4 has that in use.
  for (int attempt = 0; attempt == 0 || (attempt < 5 && has_said("Exiting")); ++attempt) {
    driver_ = std::make_unique<Process>(folder_, Strings{"chromedriver", "--port=0"});
    eventually([&] { return has_said(before_port) || has_said("Exiting"); });
  }
  if (!has_said(before_port)) throw SystemError{"ChromeDriver did not start: " + driver_->out()};
  client_ = std::make_unique<httplib::Client>(
      "127.0.0.1", std::stoi(driver_->out().substr(driver_->out().find(before_port) + before_port.size())));
  client_->set_read_timeout(120);
  Strings arguments{"--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--disable-dev-shm-usage",
                    "--window-size=1440,900",
                    "--user-data-dir=" + (folder_ / "profile").string()};
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");  // or it does not start
  Json request;
  request["capabilities"]["alwaysMatch"]["goog:chromeOptions"]["args"] = arguments;
  request["capabilities"]["alwaysMatch"]["goog:loggingPrefs"]["browser"] = "SEVERE";
  session_ += "/" + post("", request)["sessionId"].get<std::string>();
}

Browser::~Browser() {
  EXPECT_NO_THROW(expect_no_errors());
  client_->Delete(session_);
}

void Browser::expect_no_errors() {
  for (const Json& entry : post("/se/log", {{"type", "browser"}})) {
    if (entry["source"] != "network") ADD_FAILURE() << "the page logged: " << entry["message"];
  }
}

Json Browser::post(const std::string& path, const Json& body) {
  const httplib::Result result = client_->Post(session_ + path, body.dump(), "application/json");
  if (!result || result->status != 200)
    throw SystemError{"the browser failed: " + (result ? result->body : "no answer")};
  return Json::parse(result->body)["value"];
}

void Browser::open(const std::string& url) { post("/url", {{"url", url}}); }

void Browser::resize(const Pixel& size, int pixel_ratio) {
  const Json metrics{{"width", size.x}, {"height", size.y}, {"deviceScaleFactor", pixel_ratio}, {"mobile", false}};
  post("/goog/cdp/execute", {{"cmd", "Emulation.setDeviceMetricsOverride"}, {"params", metrics}});
  value_of("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
}

Json Browser::value_of(const std::string& expression) {
  return post("/execute/sync",
              {{"script", "const $ = s => document.querySelector(s); return " + expression}, {"args", Json::array()}});
}

bool Browser::wait_for(const std::string& expression) {
  return eventually([&] { return value_of("Boolean(" + expression + ")").get<bool>(); });
}

Json Browser::move_to(const std::string& selector, const Pixel& offset) {
  if (!wait_for("$(" + Json(selector).dump() + ")")) throw SystemError{"the page has no " + selector};
  value_of("$(" + Json(selector).dump() + ").scrollIntoView({block: 'nearest'})");
  return {{"type", "pointerMove"},
          {"origin", post("/element", {{"using", "css selector"}, {"value", selector}})},
          {"x", offset.x},
          {"y", offset.y}};
}

void Browser::use_mouse(const Json& actions) {
  post("/actions", {{"actions", Json::array({Json{{"type", "pointer"}, {"id", "mouse"}, {"actions", actions}}})}});
}

void Browser::point_at(const std::string& selector, const Pixel& offset) {
  use_mouse(Json::array({move_to(selector, offset)}));
}

void Browser::click(const std::string& selector, const Pixel& offset) { drag(selector, offset, offset); }

void Browser::drag(const std::string& selector, const Pixel& from, const Pixel& to) {
  use_mouse({move_to(selector, from),
             {{"type", "pointerDown"}, {"button", 0}},
             move_to(selector, to),
             {{"type", "pointerUp"}, {"button", 0}}});
}

void Browser::press(const Strings& keys) {
  static const std::map<std::string, std::string> codes{
      {"Backspace", "\uE003"}, {"Enter", "\uE007"}, {"Shift", "\uE008"}, {"Control", "\uE009"}, {"Escape", "\uE00C"},
      {"Left", "\uE012"},      {"Up", "\uE013"},    {"Right", "\uE014"}, {"Down", "\uE015"}};
  Json actions = Json::array();
  const auto add = [&](const char* type, const std::string& key) {
    actions.push_back({{"type", type}, {"value", codes.contains(key) ? codes.at(key) : key}});
  };
  for (const std::string& key : keys) {
    const std::size_t plus = key.find('+', 1);
    const std::string main_key = key.substr(plus == std::string::npos ? 0 : plus + 1);
    if (main_key != key) add("keyDown", key.substr(0, plus));
    add("keyDown", main_key);
    add("keyUp", main_key);
    if (main_key != key) add("keyUp", key.substr(0, plus));
  }
  post("/actions", {{"actions", Json::array({Json{{"type", "key"}, {"id", "keyboard"}, {"actions", actions}}})}});
}

void Browser::type(const std::string& selector, const std::string& text) {
  value_of("$(" + Json(selector).dump() + ").focus()");
  Strings keys{"Control+a", "Backspace"};
  for (const char c : text) keys.emplace_back(1, c);
  press(keys);
}

std::string Browser::text(const std::string& selector) {
  return value_of("$(" + Json(selector).dump() + ")?.innerText ?? ''");
}

testing::AssertionResult Browser::shows(const std::string& selector, const std::string& part) {
  if (eventually([&] { return static_cast<bool>(contains(text(selector), part)); })) return testing::AssertionSuccess();
  return contains(text(selector), part);
}

bool Browser::fits_its_width() {
  return value_of(
      "[...document.querySelectorAll('html, aside, aside div, pre, p')].every(e => e.scrollWidth <= e.clientWidth + "
      "1)");
}

void Browser::screenshot(const std::string& name) {
  const char* folder = std::getenv("LAMBENT_SCREENSHOTS");
  if (folder == nullptr) return;
  const std::string text = Json::parse(client_->Get(session_ + "/screenshot")->body)["value"];
  std::string bytes(text.size() / 4 * 3, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), reinterpret_cast<const unsigned char*>(text.data()),
                  static_cast<int>(text.size()));
  bytes.resize((text.find_last_not_of('=') + 1) * 3 / 4);
  write_file(Path{folder} / (name + ".png"), bytes);
}

}  // namespace lambent
