#pragma once

namespace lambent {

// Benchmarks of whole commands, which run in the current folder.
void bench_sweep();
void bench_fit();
void bench_map_fit();
void bench_tune();
void bench_batch();

}  // namespace lambent
