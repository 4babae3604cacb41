#include "diagnose/mistakes.h"

#include "diagnose/forms.h"

namespace lambent {

std::span<const Mistake> mistakes() {
  static constexpr auto table = std::to_array<Mistake>({
      {"flipped-y", flipped_y,
       "glReadPixels gives the bottom row first: reverse the rows when you save. In Vulkan, negate the projection's "
       "y."},
      {"flipped-x", flipped_x,
       "Check the order of the cross product for the camera's right vector, and the handedness of the projection."},
      {"channel-order", channel_order,
       "Swizzle when you save, or read back as RGBA. Swap chains, BMP, TGA and OpenCV are BGR."},
      {"gamma", wrong_gamma,
       "Encode once or not at all, as image.encoding says: look for an sRGB framebuffer or texture format and for "
       "pow(c, 1.0 / 2.2)."},
      {"pixel-offset", pixel_offset, "Sample at (x + 0.5, y + 0.5), and map clip space to 0..width, not 0..width - 1."},
      {"fov-axis", fov_axis, "glm::perspective takes the vertical angle: tan(fov_x / 2) = aspect * tan(fov_y / 2)."},
      {"specular-model", other_specular_model, "Blinn is dot(N, normalize(L + V)); Phong is dot(reflect(-L, N), V)."},
      {"shininess", other_shininess,
       "Pass the exponent to pow() unchanged. A Blinn exponent is often written as 4 times a Phong one, and some "
       "loaders rescale Ns."},
      {"frequency", other_frequency,
       "For per-pixel lighting, pass position and normal to the fragment shader, without the qualifier flat."},
      {"viewer", other_viewer, "V = normalize(eye - P). In fixed OpenGL, GL_LIGHT_MODEL_LOCAL_VIEWER chooses."},
      {"shadows", other_shadows,
       "If your rasterizer draws no shadows, give the scene a \"convention\", which turns them off."},
      {"texture-filter", texture_filter, "Set both the minification and the magnification filter of the sampler."},
      {"missing-term", missing_term,
       "The colour is emissive + ambient + diffuse + specular. Check the sum, and that the uniforms are set.", true},
      {"missing-light", missing_light,
       "Check the bounds of the loop over lights, that it adds with +=, and that the light's uniforms are set.", true},
      {"light-reversed", light_reversed,
       "L = normalize(light_position - P), or the negative of the way a directional light travels."},
      {"diffuse-over-pi", diffuse_over_pi,
       "The classic equation has no 1 / pi. Leave it out, or multiply the lights by pi."},
      {"missing-facing", missing_facing, "Add the specular term only where dot(N, L) > 0."},
      {"normal-matrix", normal_matrix, "Transform normals by transpose(inverse(mat3(model)))."},
      {"unnormalized-normals", unnormalized_normals, "Write N = normalize(normal) in the fragment shader."},
      {"affine-interpolation", affine_interpolation,
       "Interpolate value / w and 1 / w, and divide at each pixel. In GLSL, remove noperspective."},
      {"texture-flipped", texture_flipped,
       "Image files start with the top row, and v = 0 is the bottom one: flip the image on loading, or use 1 - v."},
  });
  return table;
}

}  // namespace lambent
