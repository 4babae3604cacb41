#include "bench/many_models.h"

#include <fmt/core.h>

#include "bench/measure.h"
#include "support/support.h"

namespace lambent {
namespace {

/// Writes so many models of one triangle. The job renders them all.
Job batch_of_triangles(int count) {
  for (int i = 0; i < sized(count); ++i)
    write_file(fmt::format("triangles-{}/{}.obj", count, i),
               fmt::format("v 0 0 0\nv 1 0 0\nv 0 {} 0\nf 1 2 3\n", 1 + i * 1e-5));
  const std::string jobs = fmt::format("triangles-{}/jobs.json", count);
  write_file(jobs, R"({"jobs": [{"scene": "*.obj", "size": "16x16", "samples": 1, "output": "out/{scene}.png"}]})");
  return [command = fmt::format("{} batch -q {}", shell_quoted(LAMBENT_PROGRAM), jobs)] {
    return seconds_of([&] {
      if (std::system(command.c_str()) != 0) throw SystemError{"failed: " + command};
    });
  };
}

}  // namespace

void bench_many_models() {
  compare("a batch of 100,000 small models / 10,000", batch_of_triangles(100'000), batch_of_triangles(10'000), 1);
}

}  // namespace lambent
