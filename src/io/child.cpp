#include "io/child.h"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <set>
#include <utility>

#include "core/error.h"

namespace lambent {
namespace {

std::mutex children_mutex;
std::set<int> children;

/// `children_mutex` must be held.
int kill_and_reap(int id) {
  int status = 0;
  kill(id, SIGKILL);
  waitpid(id, &status, 0);
  children.erase(id);
  return status;
}

void send_bytes(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
  }
}

/// Fewer only if the other end is closed.
std::string receive_bytes(int socket, std::size_t count) {
  std::string bytes(count, '\0');
  for (std::size_t done = 0; done < count;) {
    const ssize_t received = recv(socket, &bytes[done], count - done, 0);
    if (received == 0 || (received < 0 && errno != EINTR)) return bytes.substr(0, done);
    done += static_cast<std::size_t>(std::max<ssize_t>(received, 0));
  }
  return bytes;
}

constexpr std::size_t length_digits = 12;

}  // namespace

Child::Child(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw SystemError{fmt::format("cannot start {}: {}", words[0], std::strerror(errno))};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  // In a group of its own, Ctrl-C does not reach it first and look like a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  const std::scoped_lock lock{children_mutex};
  const int error = posix_spawnp(&id_, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(ends[1]);
  socket_ = ends[0];
  if (error != 0) {
    close(socket_);
    throw SystemError{fmt::format("cannot start {}: {}", words[0], std::strerror(error))};
  }
  children.insert(id_);
}

Child::~Child() {
  const std::scoped_lock lock{children_mutex};
  if (id_ != 0) kill_and_reap(id_);
  close(socket_);
}

std::string Child::converse(std::string_view input) const {
  send_bytes(socket_, input);
  shutdown(socket_, SHUT_WR);
  return receive_bytes(socket_, std::size_t{1} << 20U);
}

int Child::wait() {
  siginfo_t ignored{};
  waitid(P_PID, static_cast<id_t>(id_), &ignored, WEXITED | WNOWAIT);
  const std::scoped_lock lock{children_mutex};
  const int status = kill_and_reap(std::exchange(id_, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

std::unique_lock<std::mutex> end_children() {
  std::unique_lock lock{children_mutex};
  while (!children.empty()) kill_and_reap(*children.begin());
  return lock;
}

// CBOR, since a file's name need not be UTF-8.
void send_message(int socket, const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  send_bytes(socket, fmt::format("{:0{}}", bytes.size(), length_digits) + bytes);
}

std::optional<Json> receive_message(int socket) {
  const std::string length = receive_bytes(socket, length_digits);
  if (length.size() < length_digits) return std::nullopt;
  Json message = Json::from_cbor(receive_bytes(socket, std::stoul(length)), true, false);
  return message.is_discarded() ? std::nullopt : std::optional<Json>{std::in_place, std::move(message)};
}

bool await_message(int socket, double seconds) {
  pollfd awaited{socket, POLLIN, 0};
  return poll(&awaited, 1, static_cast<int>(std::ceil(std::max(seconds, 0.0) * 1000))) > 0;
}

}  // namespace lambent
