#include <atomic>
#include <csignal>
#include <list>
#include <random>
#include <thread>

#include "batch/batch_support.h"

namespace lambent {
namespace {

class Batch : public ProgramTest {
 protected:
  Batch() {
    folder.write("box.json", spinning_box);
    folder.write("paint.json", R"({"diffuse_map": "t.ppm"})");
    folder.write("spare.json", "{}");
    folder.write("t.ppm", ppm(1, 1, {{200, 100, 0}}));
    folder.write("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n");
    folder.write("a.obj", "mtllib m.mtl\nusemtl a\n" + one_triangle);
    folder.write("b.obj", "mtllib m.mtl\nusemtl b\n" + one_triangle);
    write_jobs(R"("scene": ["box.json", "*.obj"], "size": "16x16", "aov": "depth", "output": "out/{scene}.png")");
  }

  void write_jobs(const std::string& job) const { folder.write("jobs.json", R"({"jobs": [{)" + job + "}]}"); }

  void edit(const Path& file, std::string_view from, std::string_view to) const {
    folder.write(file, replaced(folder.read(file), from, to));
  }

  /// The stem and the reason of each task that a run renders. A dry run must foretell them.
  [[nodiscard]] Strings redone(const Path& jobs = "jobs.json") const {
    const auto with_status = [](const Json& report, const char* status) {
      Strings lines;
      for (const Json& task : report["tasks"]) {
        if (task["status"] == status)
          lines.push_back(Path{task["output"].get<std::string>()}.stem().string() + ": " +
                          task["reason"].get<std::string>());
      }
      return lines;
    };
    const Strings foretold = with_status(run_json({"batch", jobs, "--dry-run"}), "pending");
    Strings lines = with_status(run_json({"batch", jobs}), "rendered");
    EXPECT_EQ(foretold, lines);
    return lines;
  }

  /// One task that would take hours, between quick ones.
  void write_jobs_with_a_slow_task() const {
    write_jobs(R"("scene": "*.obj", "size": "16x16", "output": "out/{scene}.ppm"},
      {"scene": "box.json", "size": "4000x4000", "samples": 4096, "output": "out/slow.ppm"},
      {"scene": "box.json", "frames": "0:5", "output": "out/{frame}.ppm")");
  }

  static void expect_one_failure(const Json& report, std::string_view cause) {
    EXPECT_EQ(report["rendered"], 8);
    EXPECT_EQ(report["failed"], 1);
    EXPECT_TRUE(contains(report["tasks"][2]["error"], cause));
    EXPECT_EQ(report["tasks"][2]["scene"], "box.json");
  }
};

TEST_F(Batch, RedoesOnlyWhatAnEditShowsIn) {
  EXPECT_EQ(redone().size(), 3);
  for (const char* file : {"box.json", "t.ppm", "a.obj", "m.mtl", "out/b.png"}) folder.write(file, folder.read(file));
  edit("box.json", "\"camera\"", "/* moved? */ \"camera\"");
  edit("spare.json", "{}", R"({"diffuse": 1})");
  EXPECT_EQ(redone(), Strings{});
  edit("m.mtl", "0 1 0", "0 1 1");
  EXPECT_EQ(redone(), Strings{"b: a material changed"});
  const auto written = last_write_time(folder / "t.ppm");
  last_write_time(folder.write("t.ppm", ppm(1, 1, {{200, 100, 1}})), written);
  edit("a.obj", "v 1 0", "v 2 0");
  EXPECT_EQ(redone(), (Strings{"box: a material changed", "a: a model changed"}));
  edit("box.json", "[3, 4", "[2, 4");
  EXPECT_EQ(redone(), Strings{"box: the scene changed"});
  edit("jobs.json", R"("aov")", R"("bit_depth": 16, "aov")");
  EXPECT_EQ(redone().at(2), "b: the options changed");
  EXPECT_EQ(run_json({"batch", "jobs.json", "--force"})["rendered"], 3);
}

TEST_F(Batch, RedoesOutputsThatAreNotWholeOrNotRecorded) {
  EXPECT_EQ(redone().size(), 3);
  resize_file(folder / "out/a.png", 60);
  remove(folder / "out/b.depth.exr");
  remove(folder / "out/box.png");
  EXPECT_EQ(redone(), (Strings{"box: the output is missing", "a: a.png is not the file that was written",
                               "b: b.depth.exr is not the file that was written"}));
  const auto records = files_in(folder / ".lambent-records");
  auto record = records.begin();
  for (const std::string& damaged : {record->second.substr(0, 90), std::string{"[1]"},
                                     replaced(records.rbegin()->second, "\"version\": 1", "\"version\": 2")})
    folder.write(".lambent-records/" + (record++)->first, damaged);
  EXPECT_EQ(redone().size(), 3);
}

TEST_F(Batch, GoesOnInACopyOfItsFolderAndSeesEditsThere) {
  EXPECT_EQ(redone().size(), 3);
  const Scratch other;
  copy(folder.path(), other.path(), std::filesystem::copy_options::recursive);
  other.write("t.ppm", ppm(1, 1, {{0, 0, 0}}));
  EXPECT_EQ(redone(other / "jobs.json"), Strings{"box: a material changed"});
}

TEST_F(Batch, RedoesATaskWhoseMissingFileTurnsUp) {
  write_jobs(R"("scene": "a.obj", "size": "8x8", "allow_missing": true, "output": "a.png")");
  rename(folder / "m.mtl", folder / "away");
  EXPECT_TRUE(contains(run({"batch", "jobs.json"}).err, "m.mtl"));
  EXPECT_EQ(redone(), Strings{});
  rename(folder / "away", folder / "m.mtl");
  EXPECT_EQ(redone().size(), 1);
}

TEST_F(Batch, RedoesATaskWhenAFileTurnsUpEarlierInTheSearch) {
  write_jobs(R"("scene": "a.obj", "size": "8x8", "output": "a.png")");
  edit("m.mtl", "Kd 1 0 0", "map_Kd wood.ppm");
  folder.write("textures/wood.ppm", ppm(1, 1, {{255, 0, 0}}));
  EXPECT_EQ(redone().size(), 1);
  folder.write("WOOD.ppm", ppm(1, 1, {{0, 255, 0}}));
  EXPECT_EQ(redone(), Strings{"a: a material changed"});
  folder.write("wood.ppm", ppm(1, 1, {{0, 0, 255}}));
  EXPECT_EQ(redone(), Strings{"a: a material changed"});
  EXPECT_EQ(redone(), Strings{});
}

TEST_F(Batch, TakesAllowMissingAndTellsEachCamera) {
  remove(folder / "m.mtl");
  EXPECT_EQ(run_json({"batch", "jobs.json"}, 1)["failed"], 2);
  const Json camera = run_json({"render", "a.obj", "--size", "16x16", "--allow-missing"})["camera"];
  for (const char* status : {"rendered", "skipped"}) {
    const Json task = run_json({"batch", "jobs.json", "--allow-missing"})["tasks"][1];
    EXPECT_EQ(task["status"], status);
    EXPECT_EQ(task["camera"], camera);
  }
}

TEST_F(Batch, OpensARecordWithoutACamera) {
  EXPECT_EQ(redone().size(), 3);
  for (const auto& [name, text] : files_in(folder / ".lambent-records")) {
    Json record = Json::parse(text);
    EXPECT_EQ(record.erase("camera"), 1);
    folder.write(".lambent-records/" + name, record.dump());
  }
  EXPECT_EQ(redone(), Strings{});
}

TEST(Drafts, AFileIsWrittenThoughItsDraftIsRemoved) {
  const Scratch folder;
  const std::string bytes(std::size_t{8} << 20U, 'x');
  std::atomic<bool> removed{false};
  const std::jthread other_batch{[&](const std::stop_token& stop) {
    while (!removed && !stop.stop_requested()) {
      for (const Path& draft : drafts_in(folder.path())) removed = remove_draft_of("a.png", draft);
    }
  }};
  EXPECT_TRUE(eventually([&] {
    write_file(folder / "a.depth.exr", bytes);
    return removed.load();
  }));
  EXPECT_EQ(folder.list(), Strings{"a.depth.exr"});
}

TEST_F(Batch, TakesEveryOptionOfRender) {
  folder.write("a.obj", one_triangle);
  write_jobs(R"("scene": "a.obj", "size": [16, 12], "samples": 2, "up": "z", "time": -1, "region": [1, 2, 9, 8],
                "bit_depth": 16, "aov": ["depth, uv"], "aov_format": "png", "depth_scale": 0.01, "output": "out/a.png")");
  EXPECT_EQ(run({"render",        "a.obj",   "--size",      "16x12", "--samples", "2",        "--up",         "z",
                 "--region",      "1,2,9,8", "--bit-depth", "16",    "--aov",     "depth,uv", "--aov-format", "png",
                 "--depth-scale", "1/100",   "--time",      "-1",    "-o",        "out/a.png"})
                .code,
            0);
  const auto expected = files_in(folder / "out");
  EXPECT_EQ(expected.size(), 3);
  for (const std::string& command :
       {run({"batch", "jobs.json", "--print-commands"}).out, std::string{R"("$0" batch jobs.json)"}}) {
    remove_all(folder / "out");
    EXPECT_EQ((Process{folder, {"sh", "-c", command, LAMBENT_PROGRAM}}.wait().code), 0);
    EXPECT_TRUE(files_in(folder / "out") == expected) << command;
  }
}

TEST_F(Batch, PrintsOneLineForEachTaskWhateverTheNames) {
  folder.write("odd/a\ntouch hit\n\\n {frame} %s.obj", one_triangle);
  write_jobs(R"("scene": "odd/*.obj", "size": "8x8", "aov": "depth", "aov_format": "png", "depth_scale": 0.01,
                "output": "out/{scene}.png")");
  const std::string commands = run({"batch", "jobs.json", "--print-commands"}).out;
  EXPECT_EQ(std::ranges::count(commands, '\n'), 1);
  EXPECT_EQ((Process{folder, {"sh", "-c", commands}}.wait().code), 0);
  const auto farmed = files_in(folder / "out");
  remove_all(folder / "out");
  EXPECT_EQ(run({"batch", "jobs.json"}).code, 0);
  EXPECT_EQ(farmed.size(), 2);
  EXPECT_TRUE(files_in(folder / "out") == farmed);
}

TEST_F(Batch, WritesItsReportWhenInterrupted) {
  write_jobs_with_a_slow_task();
  const Outcome outcome =
      run_lambent(folder, {"batch", "jobs.json", "--threads", "1", "--report", "r.json"}, [&](int batch) {
        EXPECT_TRUE(eventually([&] { return exists(folder / "out/b.ppm"); }));
        kill(batch, SIGINT);
      });
  EXPECT_EQ(outcome.code, 130);
  const Json tasks = Json::parse(folder.read("r.json"))["tasks"];
  EXPECT_EQ(tasks[0]["status"], "rendered");
  EXPECT_EQ(tasks[2]["status"], "pending");
}

TEST_F(Batch, LearnsTheJobsIdThoughSbatchIsToBeQuiet) {
  permissions(
      folder.write("bin/sbatch", "#!/bin/sh\ncat >script\ncase \"$*\" in *--quiet* | *-Q*) ;; *) echo 42 ;; esac\n"),
      std::filesystem::perms::owner_all);
  permissions(folder.write("bin/scontrol", "#!/bin/sh\n"), std::filesystem::perms::owner_all);
  const Outcome outcome = Process{
      folder,
      {"env", "PATH=" + (folder / "bin").string() + ":/usr/bin:/bin", LAMBENT_PROGRAM, "batch", "jobs.json", "--slurm",
       "--shards", "1", "--",
       "--quiet"}}.wait();
  EXPECT_EQ(outcome.out, "submitted job 42\n") << outcome.err;
}

TEST_F(Batch, NamesABadModelAndRendersTheRest) {
  edit("a.obj", "f 1 2 3", "f 1 2 9");
  const Outcome outcome = run({"batch", "jobs.json", "--report", "report.json"});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.out, "failed: out/a.png from a.obj: a.obj:6"));
  EXPECT_TRUE(contains(outcome.out, "2 rendered, 0 skipped, 1 failed"));
  EXPECT_TRUE(contains(Json::parse(folder.read("report.json"))["tasks"][1]["error"], "f 1 2 9"));
  expect_refusal({"batch", "jobs.json", "--report", "paint.json"}, "not a report");
  expect_refusal({"batch", "jobs.json", "--shard", "2/2"}, "I counts from 0");
}

TEST_F(Batch, OutlivesAHang) {
  write_jobs_with_a_slow_task();
  expect_one_failure(run_json({"batch", "jobs.json", "--task-timeout", "5"}, 1), "timed out after 5 s");
}

TEST_F(Batch, OutlivesACrash) {
  write_jobs_with_a_slow_task();
  const Outcome outcome = run_lambent(folder, {"batch", "jobs.json", "--json", "--threads", "2"}, [&](int batch) {
    ASSERT_TRUE(
        eventually([&] { return exists(folder / "out/5.ppm") && files_in(folder / ".lambent-records").size() == 8; }));
    std::this_thread::sleep_for(std::chrono::milliseconds{500});
    for (int crashed = 0, last = 0; crashed < 2; ++crashed) {  // the second time it runs alone
      std::vector<int> workers;
      ASSERT_TRUE(eventually([&] { return !(workers = children_of(batch)).empty() && workers[0] != last; }));
      kill(last = workers[0], SIGABRT);
    }
  });
  expect_one_failure(Json::parse(outcome.out), "crashed");
}

#ifndef __SANITIZE_ADDRESS__  // which needs terabytes of address space
TEST_F(Batch, OutlivesRunningOutOfMemory) {
  write_jobs_with_a_slow_task();
  edit("jobs.json", R"("4000x4000", "samples": 4096, "output": "out/slow.ppm")",
       R"("16384x16384", "output": "out/large.exr")");
  const Outcome outcome = Process{
      folder,
      {"prlimit", "--as=3000000000", LAMBENT_PROGRAM, "batch", "jobs.json", "--json", "--threads",
       "2"}}.wait();
  expect_one_failure(Json::parse(outcome.out), "out of memory");
}
#endif

TEST_F(Batch, StopsWhenNoRoomIsLeft) {
  write_jobs(R"("scene": "box.json", "frames": "0:99", "size": "200x200", "output": "out/{frame}.ppm")");
  const Outcome outcome = Process{folder, {"prlimit", "--fsize=50000", LAMBENT_PROGRAM, "batch", "jobs.json"}}.wait();
  EXPECT_EQ(outcome.code, 3);
  EXPECT_TRUE(contains(outcome.out, "0 rendered, 0 skipped, 1 failed, 99 not done"));
  EXPECT_FALSE(exists(folder / "out"));
}

TEST_F(AwkwardBatch, ShardsAndSingleCallsGiveTheSameBytes) {
  const auto expected = outputs_of_an_unbroken_run();
  std::list<Process> shards;
  for (const char* shard : {"0/3", "1/3", "2/3"})
    shards.emplace_back(folder, Strings{LAMBENT_PROGRAM, "batch", jobs, "--shard", shard, "--report", "r{shard}.json"});
  for (Process& shard : shards) EXPECT_EQ(shard.wait().code, 0);
  EXPECT_EQ(Json::parse(folder.read("r2.json"))["rendered"], 16);
  EXPECT_EQ(run_json({"batch", jobs})["skipped"], 48);
  EXPECT_TRUE(take_outputs() == expected);

  const Scratch elsewhere;
  elsewhere.write("commands", run({"batch", jobs, "--print-commands"}).out);
  const Outcome farmed = Process{elsewhere, {"parallel", "::::", "commands"}}.wait();
  EXPECT_EQ(farmed.code, 0) << farmed.err;
  EXPECT_TRUE(take_outputs() == expected);
}

TEST_F(AwkwardBatch, IsResumedAfterBeingKilledAtAnyMoment) {
  const auto expected = outputs_of_an_unbroken_run();
  const Path out = folder / home / "out";
  std::mt19937 random{1};
  create_directory(out);
  for (const int signal : {SIGKILL, SIGINT, SIGTERM, SIGKILL, SIGKILL, SIGINT}) {
    std::vector<int> workers;
    const auto stamp = stamp_of(out);
    const Outcome outcome = run_lambent(folder, {"batch", jobs, "--force"}, [&](int batch) {
      EXPECT_TRUE(eventually([&] { return stamp_of(out) != stamp; }));
      std::this_thread::sleep_for(std::chrono::microseconds{random() % 20'000});
      workers = children_of(batch);
      kill(batch, signal);
    });
    EXPECT_TRUE(outcome.code == (signal == SIGKILL ? -SIGKILL : 128 + signal) || outcome.code == 0) << outcome.code;
    for (const int worker : workers)
      EXPECT_TRUE(eventually([&] { return !exists(Path{"/proc"} / std::to_string(worker) / "exe"); }));
    for (const auto& [name, bytes] : files_in(out))
      EXPECT_TRUE(name.ends_with(".part") || bytes == expected.at(name)) << name;
  }
  folder.write(out / ".-b; a.png.123.part", "left by a killed run");
  EXPECT_EQ(run({"batch", jobs}).code, 0);
  EXPECT_TRUE(take_outputs() == expected);
}

}  // namespace
}  // namespace lambent
