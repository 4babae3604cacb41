#pragma once

#include <httplib.h>

#include "io/document/json_out.h"
#include "support/support.h"

namespace lambent {

/// Headless Chromium, driven through ChromeDriver. Each call throws if the browser reports an error.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void open(const std::string& url);

  /// The value of a JavaScript expression in the page.
  Json value_of(const std::string& expression);

  /// Whether the expression becomes true within half a minute.
  bool wait_for(const std::string& expression);

  /// Moves the mouse to an offset from the middle of an element.
  void point_at(const std::string& selector, const Pixel& offset = Pixel{0});
  void click(const std::string& selector, const Pixel& offset = Pixel{0});
  void drag(const std::string& selector, const Pixel& from, const Pixel& to);

  /// Saves a screenshot as NAME.png if LAMBENT_SCREENSHOTS names a folder.
  void screenshot(const std::string& name);

 private:
  Json post(const std::string& path, const Json& body);
  Json move_to(const std::string& selector, const Pixel& offset);
  void use_mouse(const Json& actions);

  Scratch folder_;
  Process driver_;
  std::unique_ptr<httplib::Client> client_;
  std::string session_ = "/session";
};

}  // namespace lambent
