#pragma once

#include "diagnose/mistakes.h"

// Mistakes in how a finished picture got into its file. They are undone, and then the picture is diagnosed.
namespace lambent {

/// The picture that was taken out of an image.
struct Reframing {
  Image picture;
  PixelMask mask;  ///< the pixels that the image holds, and that its own mask leaves
  Cause cause;
};

/// Finds rows that were read with another length than they were written with.
std::optional<Reframing> undo_row_padding(const Image& image, const Pairing& pictures, const PixelMask& mask);

/// Finds `wanted` inside a larger screenshot, or a smaller screenshot inside it. It goes by edges, so wrong colours do
/// not hide it. Empty unless that fits much better than the pairing, whose reference has the screenshot's size.
std::optional<Reframing> find_in_screenshot(const ComparedImage& wanted, const Image& image, const Pairing& pictures,
                                            const PixelMask& mask);

}  // namespace lambent
