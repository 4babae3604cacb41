#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

#include "support/support.h"

namespace lambent {

/// Changes to a small renderer in GLSL, which is right without any.
struct GlslChanges {
  Strings edits;                       ///< pairs of a piece of its shaders' text, and what replaces that
  std::function<void(Scene&)> values;  ///< changes what its uniforms are set from
  std::function<void()> state;         ///< OpenGL calls just before it draws
  std::function<void()> sampler;       ///< OpenGL calls while a texture is bound
  int shadow_map_size = 1024;
  int pack_alignment = 1;
  std::optional<std::string> depths_cleared_before;  ///< an object's name
};

/// Draws meshes with Mesa under up to four lights. The last one has a shadow map if the scene has shadows; it must
/// then be directional, and the scene must lie within 6 units of the origin. The output is sRGB. GGX materials are
/// ggx_schlick, divided by pi. Texture unit 4 is free for a cube map, `sky`.
Image draw_with_glsl(Scene scene, const GlslChanges& changes);

}  // namespace lambent
