#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/document/json_out.h"

namespace lambent {

/// Another program, whose standard input and output are one socket. It does not outlive this object.
class Child {
 public:
  /// Throws SystemError if it cannot be started.
  explicit Child(std::vector<std::string> words);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  [[nodiscard]] int socket() const { return socket_; }

  /// Gives it all of its input, and returns all of its output.
  [[nodiscard]] std::string converse(std::string_view input) const;

  /// Waits for its end. Returns its exit code, or minus the signal that ended it.
  int wait();

 private:
  int id_ = 0;
  int socket_ = -1;
};

/// Ends all children, and holds back whoever would start one or ask how one ended, so that the program can end.
std::unique_lock<std::mutex> end_children();

/// Does nothing if the other end is closed; receiving tells of that.
void send_message(int socket, const Json& message);

/// Empty if the other end is closed.
std::optional<Json> receive_message(int socket);

/// Whether something comes within that time, or the other end closes.
bool await_message(int socket, double seconds);

}  // namespace lambent
