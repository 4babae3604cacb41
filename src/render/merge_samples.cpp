#include "render/merge_samples.h"

#include <algorithm>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/merge_samples.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// Sets the fragments' sizes, and `firsts` to the first sample of each. A pixel whose samples lie in several vectors
/// has fragments in each.
void find_fragments_lanes(const Hits& hits, int samples_per_pixel, Fragments& fragments, Ints& firsts) {
  const int group = std::gcd(samples_per_pixel, static_cast<int>(lane_count));  // lanes that share a pixel
  const Int lane = sample_numbers(0);
  std::size_t size = 0;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Int shape = load(hits.shape, i);
    const Int triangle = load(hits.triangle, i);
    Mask is_first = hn::Not(equals(shape, no_shape));
    Int samples = all(1);
    for (int k = 1; k < group; ++k) {
      const Int other = hn::Xor(lane, all(k));
      const auto indices = hn::IndicesFromVec(int_tag, other);
      const auto is_same =
          hn::And(shape == hn::TableLookupLanes(shape, indices), triangle == hn::TableLookupLanes(triangle, indices));
      samples = samples + hn::IfThenElseZero(is_same, all(1));
      is_first = hn::AndNot(hn::RebindMask(float_tag, hn::And(is_same, other < lane)), is_first);
    }
    const Int lanes = packed_lanes(is_first);
    hn::StoreU(hn::TableLookupLanes(samples, hn::IndicesFromVec(int_tag, lanes)), int_tag, &fragments.samples[size]);
    hn::StoreU(lanes + all(static_cast<std::int32_t>(i)), int_tag, &firsts[size]);
    size += count(is_first);
  }
  fragments.size = size;
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(find_fragments_lanes);

void merge_samples(const Stage& stage, const SampleBlock& samples, Hits& hits, Fragments& fragments,
                   SampleBlock& places) {
  for (std::size_t i = 0; i < block_size && stage.has_spheres; ++i) {
    if (is_on_sphere(stage, hits.shape[i])) hits.triangle[i] = static_cast<std::int32_t>(i);  // each is shaded apart
  }
  Ints firsts;
  HWY_DYNAMIC_DISPATCH(find_fragments_lanes)(hits, stage.scene->image.samples, fragments, firsts);
  const std::size_t size = fragments.size;
  for (std::size_t k = 0; k < size; ++k) {
    const auto i = static_cast<std::size_t>(firsts[k]);
    if (stage.has_spheres) copy_hit(hits, i, hits, k);
    hits.shape[k] = hits.shape[i];
    hits.triangle[k] = hits.triangle[i];
    places.x[k] = samples.x[i];
    places.y[k] = samples.y[i];
    fragments.pixel[k] = samples.pixel[i];
  }
  std::fill(hits.shape.begin() + size, hits.shape.end(), no_shape);
}

}  // namespace lambent
#endif
