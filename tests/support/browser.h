#pragma once

#include <httplib.h>

#include "io/document/json_out.h"
#include "support/support.h"

namespace lambent {

/// Headless Chromium, driven through ChromeDriver. Each call throws if the browser reports an error, and the test
/// fails at the end if a page has logged a JavaScript error.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  void open(const std::string& url);

  /// The size of the page in CSS pixels, and the screen's pixels for each of those.
  void resize(const Pixel& size, int pixel_ratio = 1);

  /// The value of a JavaScript expression in the page.
  Json value_of(const std::string& expression);

  /// Whether the expression becomes true within half a minute.
  bool wait_for(const std::string& expression);

  /// Moves the mouse to an offset from the middle of an element.
  void point_at(const std::string& selector, const Pixel& offset = Pixel{0});
  void click(const std::string& selector, const Pixel& offset = Pixel{0});
  void drag(const std::string& selector, const Pixel& from, const Pixel& to);

  /// Presses keys in turn. Each is a character or a name such as "Enter", after any "Control+" or "Shift+".
  void press(const Strings& keys);

  /// Types over the text of a field, and stays in it.
  void type(const std::string& selector, const std::string& text);

  /// The text of an element.
  std::string text(const std::string& selector);

  /// Whether that text comes to hold `part` within half a minute.
  testing::AssertionResult shows(const std::string& selector, const std::string& part);

  /// Whether the page fits the window's width, and no text is cut off at the side.
  bool fits_its_width();

  /// Saves a screenshot as NAME.png if LAMBENT_SCREENSHOTS names a folder.
  void screenshot(const std::string& name);

 private:
  Json post(const std::string& path, const Json& body);
  Json move_to(const std::string& selector, const Pixel& offset);
  void use_mouse(const Json& actions);
  void expect_no_errors();

  Scratch folder_;
  std::unique_ptr<Process> driver_;
  std::unique_ptr<httplib::Client> client_;
  std::string session_ = "/session";
};

}  // namespace lambent
