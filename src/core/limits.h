#pragma once

#include <cstddef>

/// Input past these is refused before memory is set aside for it. docs/limits.md lists them for users.
namespace lambent::limits {

inline constexpr int image_side = 65536;
inline constexpr std::size_t image_pixels = std::size_t{16384} * 16384;
inline constexpr int samples = 4096;
inline constexpr int frames = 10'000'000;
inline constexpr int threads = 1024;
inline constexpr std::size_t lights = 4096;
inline constexpr int depth = 64;
inline constexpr int branching_depth = 16;  // where a surface both mirrors and lets through
inline constexpr int layers = 256;          // of holes in spheres, or of what a shadow ray passes
inline constexpr int segments = 4096;
inline constexpr std::size_t triangles = 200'000'000;  // in one file; three times this fits a signed 32-bit index
inline constexpr std::size_t points = 10'000'000;      // in one point cloud
inline constexpr std::size_t polygon_corners = 20'000;
inline constexpr std::size_t placements = 2'000'000;  // copies of shapes, after groups are multiplied out
inline constexpr std::size_t nesting = 128;
inline constexpr std::size_t model_nesting = 500;
inline constexpr std::size_t document_values = 20'000'000;
inline constexpr std::size_t document_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t asset_bytes = std::size_t{8} << 30U;
// A glTF file may unpack to so many bytes, and so many more for each byte of its own, up to `asset_bytes`.
inline constexpr std::size_t unpacked_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t unpacked_ratio = 512;
inline constexpr int uv_sets = 32;
inline constexpr std::size_t sweep_cells = 1024;
inline constexpr std::size_t tasks = 2'000'000;
inline constexpr std::size_t thumbnails = 2000;
inline constexpr int shards = 1'000'000;
inline constexpr double magnitude = 1e30;  // of any number, and of any position after its transforms

}  // namespace lambent::limits
