#include "io/junit.h"

#include <fmt/core.h>

#include <pugixml.hpp>
#include <regex>
#include <sstream>

namespace lambent {
namespace {

/// Without what XML cannot hold: bytes that are not UTF-8, control characters, U+FFFE and U+FFFF.
std::string xml_characters(const Json& text) {
  static const std::regex forbidden{R"([\x00-\x08\x0B-\x1F]|\xEF\xBF[\xBE\xBF])"};
  return std::regex_replace(Json::parse(to_text(text)).get<std::string>(), forbidden, " ");
}

}  // namespace

std::string junit_text(const std::string& name, const Json& suite) {
  pugi::xml_document document;
  pugi::xml_node cases = document.append_child("testsuites").append_child("testsuite");
  cases.append_attribute("name") = xml_characters(name).c_str();
  cases.append_attribute("tests") = suite["pairs"].size();
  cases.append_attribute("failures") = suite["failed"].get<int>();
  cases.append_attribute("errors") = 0;
  for (const Json& pair : suite["pairs"]) {
    pugi::xml_node one = cases.append_child("testcase");
    one.append_attribute("classname") = xml_characters(name).c_str();
    one.append_attribute("name") = xml_characters(pair["name"]).c_str();
    one.append_attribute("time") = fmt::format("{:.3f}", pair["seconds"].get<double>()).c_str();
    if (pair["match"].get<bool>()) continue;
    one.append_child("failure").append_attribute("message") = xml_characters(pair["message"]).c_str();
    one.child("failure").text() = xml_characters(pair["details"]).c_str();
  }
  std::ostringstream text;
  document.save(text);
  return text.str();
}

}  // namespace lambent
