// Writes bugs into a rasterizer in GLSL, draws with Mesa, and has each picture diagnosed.

#include <iostream>
#include <random>

#include "diagnose/diagnose.h"
#include "io/image/image_file.h"
#include "outside/glsl_rasterizer.h"

namespace lambent {
namespace {

const char* const bug_scene_text = R"({"convention": "opengl",
  "image": {"width": 202, "height": 150, "encoding": "srgb", "background": [0.03, 0.05, 0.09]},
  "shading": {"back_faces": "cull"},
  "camera": {"position": [1.7, 3.1, 6.2], "look_at": [0.1, 0.5, 0], "fov_y": 45, "near": 0.5, "far": 40},
  "ambient": 0.13,
  "lights": [
    {"name": "lamp", "type": "point", "position": [2.5, 3.4, 2.2], "color": [1.5, 1.3, 1], "attenuation": [1, 0.11, 0.035],
     "shadows": false},
    {"name": "sun", "type": "directional", "to_light": [-0.6, 0.75, 0.35], "color": [0.35, 0.4, 0.5]}],
  "materials": {
    "globe": {"diffuse": 0.9, "specular": 0.6, "shininess": 20, "diffuse_map": "tiles.ppm"},
    "red": {"diffuse": [0.7, 0.15, 0.1], "specular": 0.7, "shininess": 48},
    "blue": {"diffuse": [0.2, 0.3, 0.7], "specular": 0.8, "shininess": 14},
    "ground": {"diffuse": 0.8, "specular": 0.2, "shininess": 24, "diffuse_map": "tiles.ppm"}},
  "objects": [
    {"name": "globe", "shape": "sphere", "segments": 20, "material": "globe",
     "transform": [{"scale": [0.9, 1, 0.7]}, {"rotate_y": 30}, {"translate": [-1.5, 1, 0.2]}]},
    {"name": "box", "shape": "box", "material": "red",
     "transform": [{"scale": [1.3, 1, 1]}, {"rotate_y": 25}, {"translate": [1.4, 0.52, 1]}]},
    {"name": "ring", "shape": "torus", "segments": 24, "radius": 0.75, "tube_radius": 0.28, "material": "blue",
     "transform": [{"rotate_x": 65}, {"translate": [0.4, 1.1, -0.9]}]},
    {"name": "ground", "shape": "mesh", "material": "ground", "triangles": [[0, 1, 2], [0, 2, 3]],
     "positions": [[-3.5, 0, 3], [3.5, 0, 3], [3.5, 0, -3], [-3.5, 0, -3]], "uvs": [[0, 0], [2, 0], [2, 2], [0, 2]]}]})";

const Strings with_shadows{"shading.shadows=true"};
const Strings with_spot{"lights.lamp.type=spot", "lights.lamp.direction=[-2.5,-3.4,-2.2]", "lights.lamp.inner_angle=20",
                        "lights.lamp.outer_angle=33"};

const Strings with_mipmaps{R"(materials.ground.diffuse_map={"file": "@tiles.ppm", "filter": "trilinear"})",
                           "objects.ground.uvs=[[0,0],[11,0],[11,11],[0,11]]"};
const Strings with_normal_maps{"materials.red.normal_map=@bumps.ppm", "materials.ground.normal_map=@bumps.ppm"};
const Strings with_hdr{"image.tone_map=exponential", "image.exposure=0.8", "lights.lamp.color=[7,6,4]"};
const Strings with_pbr{
    "shading.divide_by_pi=true", "ambient=0", "lights.lamp.color=[5,4.4,3.6]", "lights.sun.color=[1.3,1.4,1.7]",
    R"(materials={"globe": {"specular_model": "ggx_schlick", "diffuse": [0.9, 0.6, 0.3], "metallic": 0.8, "roughness": 0.45},
      "red": {"specular_model": "ggx_schlick", "diffuse": [0.7, 0.15, 0.1], "metallic": 0.1, "roughness": 0.6},
      "blue": {"specular_model": "ggx_schlick", "diffuse": [0.2, 0.3, 0.7], "metallic": 0.5, "roughness": 0.35},
      "ground": {"specular_model": "ggx_schlick", "diffuse": 0.6, "metallic": 0.7, "roughness": 0.9,
                 "metallic_roughness_map": "@tiles.ppm"}})"};

struct GlslBug {
  std::string name;
  std::string id;  ///< of a cause that must be given; if empty, only the stage must be right
  GlslChanges changes;
  Strings sets;
};

GlslChanges edited(const Strings& edits) { return {edits}; }
GlslChanges with_values(const std::function<void(Scene&)>& change) { return {.values = change}; }
GlslChanges with_state(const std::function<void()>& calls) { return {.state = calls}; }
GlslChanges with_camera(const std::function<void(LookAtCamera&)>& change) {
  return with_values([change](Scene& scene) { change(std::get<LookAtCamera>(scene.camera)); });
}
GlslChanges with_sampler(const std::vector<GLenum>& names, GLint value) {
  return {.sampler = [=] {
    for (const GLenum name : names) glTexParameteri(GL_TEXTURE_2D, name, value);
  }};
}

class GlslBugs : public testing::Test {
 protected:
  GlslBugs() {
    std::mt19937 random;
    std::array<glm::ivec3, 16> colors{};
    for (glm::ivec3& color : colors) color = {90 + random() % 160, 90 + random() % 160, 90 + random() % 160};
    std::vector<glm::ivec3> tiles;
    std::vector<glm::ivec3> bumps;
    for (std::size_t i = 0; i < std::size_t{32} * 32; ++i) {
      sky_.emplace_back(pixel_number(32, i) * 7, 90);
      tiles.push_back(colors.at(i / 256 * 4 + i % 32 / 8));
      const Vec2 lean = 0.45 * glm::sin(Vec2{pixel_number(32, i)} * (pi / 16) * Vec2{2, 1});
      bumps.emplace_back(glm::normalize(Vec3{lean, 1}) * 127.5 + 128.0);
    }
    folder_.write("tiles.ppm", ppm(32, 32, tiles));
    folder_.write("sky.ppm", ppm(32, 32, sky_));
    folder_.write("bumps.ppm", ppm(32, 32, bumps));
  }

  /// The same ramp on all six faces.
  void upload_sky() const {
    std::vector<Vec3f> texels;
    for (const glm::ivec3& texel : sky_) texels.push_back(Vec3f{texel} / 255.0F);
    glActiveTexture(GL_TEXTURE4);
    for (GLenum face = 0; face < 6; ++face)
      glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB32F, 32, 32, 0, GL_RGB, GL_FLOAT, texels.data());
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  }

  /// An @ in a set stands for the folder of the textures.
  [[nodiscard]] Scene scene_with(Strings sets) const {
    for (std::string& set : sets) {
      while (contains(set, "@")) set.replace(set.find('@'), 1, folder_.path().string() + '/');
    }
    return load(bug_scene_text, sets, 0, folder_.path()).scene;
  }

  [[nodiscard]] Diagnosis diagnosis_of(const Image& image, const Strings& sets) const {
    const Reload reload = [&](const Pixel& size, std::span<const std::string> more) {
      Strings all = sets;
      all.insert(all.end(), {"image.width=" + std::to_string(size.x), "image.height=" + std::to_string(size.y)});
      all.insert(all.end(), more.begin(), more.end());
      return scene_with(all);
    };
    return diagnose(image, {{.shift = default_shift}, reload, Pixel{202, 150}});
  }

  void expect_stage(PipelineStage stage, const std::vector<GlslBug>& bugs) const {
    for (const GlslBug& bug : bugs) {
      const Diagnosis diagnosis = diagnosis_of(draw_with_glsl(scene_with(bug.sets), bug.changes), bug.sets);
      std::string said = diagnosis.clues.reason;
      for (const Cause& cause : diagnosis.explained ? diagnosis.causes : diagnosis.clues.closest)
        said += cause.message + ' ';
      std::cout << (diagnosis.explained ? "explained  " : "stage only ") << bug.name << ": " << said << std::endl;
      EXPECT_EQ(diagnosis.stage ? word_for(*diagnosis.stage) : "none", word_for(stage)) << bug.name;
      if (bug.id.empty()) continue;
      EXPECT_TRUE(diagnosis.explained && diagnosis.causes.size() == 1 && diagnosis.causes[0].id == bug.id) << bug.name;
    }
  }

 private:
  Scratch folder_;
  std::vector<glm::ivec3> sky_;
};

const std::string final_color = "srgb(clamp(color, 0.0, 1.0))";
const std::string light_sum = "light.color * fade * spot * lit * (diffuse + specular)";
const std::string clip_position = "gl_Position = projection * view * world;";
const std::string normal_transform = "transpose(inverse3(M)) * gl_Normal";
const std::string next_light = "Light light = lights[i];";

TEST_F(GlslBugs, ARightPictureIsNotBlamed) {
  for (const Strings& sets : {Strings{},
                              with_spot,
                              with_mipmaps,
                              with_normal_maps,
                              with_pbr,
                              {"image.samples=4", "image.multisample=true", "image.blending=encoded"}}) {
    const Diagnosis diagnosis = diagnosis_of(draw_with_glsl(scene_with(sets), {}), sets);
    EXPECT_TRUE(diagnosis.comparison.match && diagnosis.causes.empty() && !diagnosis.stage);
  }
}

TEST_F(GlslBugs, InTheImage) {
  expect_stage(
      PipelineStage::image,
      {{"no encoding", "gamma", {{final_color, "color"}, {}, [] { glClearColor(0.03F, 0.05F, 0.09F, 1); }}},
       {"bytes wrap", "byte-overflow", edited({final_color, "mod(floor(srgb(color) * 255.0 + 0.5), 256.0) / 255.0"})},
       {"clear colour not encoded", "clear-color", with_state([] { glClearColor(0.03F, 0.05F, 0.09F, 1); })},
       {"half a viewport", "viewport", with_state([] { glViewport(0, 0, 101, 75); })},
       {"an old viewport", "viewport", with_state([] { glViewport(0, 0, 170, 140); })},
       {"multisampling on", "multisampling", with_values([](Scene& scene) { scene.image.samples = 4; })},
       {"multisampling off",
        "multisampling",
        with_values([](Scene& scene) { scene.image.samples = 1; }),
        {"image.samples=4", "image.multisample=true"}},
       {"padded rows", "row-padding", {.pack_alignment = 4}},
       {"a tone map", "tone-map", edited({final_color, "srgb(color / (color + 1.0))"})},
       {"five bits a channel", "", edited({final_color, "floor(" + final_color + " * 31.0 + 0.5) / 31.0"})},
       {"a contrast curve", "", edited({final_color, "smoothstep(0.0, 1.0, " + final_color + ")"})},
       {"encoded in the shader only", "gamma", edited({final_color, "color"})}});
}

TEST_F(GlslBugs, InTheCamera) {
  const auto fov = [](double degrees) {
    return with_camera([=](LookAtCamera& camera) { camera.lens = Perspective{degrees}; });
  };
  expect_stage(
      PipelineStage::camera,
      {{"degrees as radians", "fov", fov(glm::degrees(45.0))},
       {"another field of view", "fov", fov(60)},
       {"aspect of 1", "aspect", edited({clip_position, clip_position + "gl_Position.x *= size.x / size.y;"})},
       {"another aspect", "aspect", edited({clip_position, clip_position + "gl_Position.x *= 0.88;"})},
       {"camera a little off", "camera-pose", with_camera([](LookAtCamera& camera) { camera.position.x += 0.06; })},
       {"camera far off", "camera-pose", with_camera([](LookAtCamera& camera) {
          camera.position += Vec3{-1, 0.5, 0.7};
        })},
       {"looks at the origin", "camera-pose", with_camera([](LookAtCamera& camera) { camera.look_at = Vec3{0}; })},
       {"near plane", "clipping", with_camera([](LookAtCamera& camera) { camera.near = 5.3; })},
       {"far plane", "clipping", with_camera([](LookAtCamera& camera) { camera.far = 8; })},
       {"no divide by w", "",
        edited({clip_position, clip_position + "gl_Position = vec4(gl_Position.xy / 6.0, gl_Position.z / 40.0, 1);"})},
       {"a sheared projection", "", edited({clip_position, clip_position + "gl_Position.x += 0.2 * gl_Position.y;"})}});
}

TEST_F(GlslBugs, InCoverage) {
  const auto with_box_at = [](const Mat4& motion) {
    return with_values([=](Scene& scene) { scene.objects[1].placements[0] = motion * scene.objects[1].placements[0]; });
  };
  const auto discarding = [](const std::string& test) {
    return edited({"vec3 N =", "if (" + test + ") discard; vec3 N ="});
  };
  expect_stage(
      PipelineStage::coverage,
      {{"front faces culled", "culling", with_state([] { glFrontFace(GL_CW); })},
       {"no depth test", "depth-test", with_state([] { glDisable(GL_DEPTH_TEST); })},
       {"depth reversed", "depth-test", with_state([] { glDepthFunc(GL_GREATER), glClearDepth(0); })},
       {"depths cleared", "depth-test", {.depths_cleared_before = "ring"}},
       {"snapped vertices", "snapped-vertices",
        edited({clip_position, clip_position + "vec2 half_size = size / 2.0;"
                                               "gl_Position.xy = (floor((gl_Position.xy / gl_Position.w + 1.0) * "
                                               "half_size + 0.5) / half_size - 1.0) * gl_Position.w;"})},
       {"an object left out", "missing-object",
        with_values([](Scene& scene) { scene.objects.erase(scene.objects.begin() + 2); })},
       {"an object moved", "object-pose", with_box_at(translation({0.3, 0.1, -0.2}))},
       {"an object far off", "object-pose", with_box_at(translation({-1.4, 0, 0.6}))},
       {"an object grown", "object-pose", with_box_at(scaling(Vec3{1.15}))},
       {"rotation transposed", "model-matrix",
        edited({"mat4 M = model;", "mat4 M = mat4(transpose(mat3(model))); M[3] = model[3];"})},
       {"half the indices", "missing-triangles", with_values([](Scene& scene) {
          Mesh mesh = *scene.objects[0].mesh;
          mesh.triangles.resize(mesh.triangles.size() / 2);
          scene.objects[0].mesh = std::make_shared<const Mesh>(mesh);
        })},
       {"cracks", "cracks",
        discarding("!textured && shininess < 20.0 && fract(uv.x * 24.0) < 0.7 * fwidth(uv.x * 24.0) && fwidth(uv.x * "
                   "24.0) < 0.3")},
       {"wireframe", "", with_state([] { glPolygonMode(GL_FRONT_AND_BACK, GL_LINE); })},
       {"every other row", "", discarding("mod(gl_FragCoord.y, 2.0) < 1.0")}});
}

TEST_F(GlslBugs, InTextures) {
  const auto looked_up = [](const std::string& text) { return edited({"texture(map, uv).rgb", text}); };
  expect_stage(
      PipelineStage::texture,
      {{"u and v swapped", "uvs", looked_up("texture(map, uv.yx).rgb")},
       {"half a texel", "uvs", looked_up("texture(map, uv + 0.5 / 32.0).rgb")},
       {"uvs scaled", "uvs", looked_up("texture(map, uv * 2.0 + 0.02).rgb")},
       {"v flipped", "texture-flipped", looked_up("texture(map, vec2(uv.x, 1.0 - uv.y)).rgb")},
       {"clamped", "texture-wrap", with_sampler({GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}, GL_CLAMP_TO_EDGE)},
       {"nearest", "texture-filter", with_sampler({GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER}, GL_NEAREST)},
       {"incomplete", "missing-texture", with_sampler({GL_TEXTURE_MIN_FILTER}, GL_LINEAR_MIPMAP_LINEAR)},
       {"BGR", "texture-channels", looked_up("texture(map, uv).bgr")},
       {"not decoded", "gamma", with_values([](Scene& scene) { scene.image.texture_encoding = Encoding::linear; })},
       {"decoded twice", "texture-decoding", looked_up("pow(texture(map, uv).rgb, vec3(2.2))")},
       {"no perspective", "affine-interpolation",
        edited({clip_position, clip_position + "uv *= gl_Position.w;", "map, uv)", "map, uv * gl_FragCoord.w)"})},
       {"a border", "", with_sampler({GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T}, GL_CLAMP_TO_BORDER)},
       {"positions as uvs", "", looked_up("texture(map, P.xz).rgb")}});
}

TEST_F(GlslBugs, InShadows) {
  const auto biased = [](const std::string& bias) { return edited({"bias = 0.002", "bias = " + bias}); };
  const std::string lit = "(shadowed ? shadow() : 1.0)";
  expect_stage(
      PipelineStage::shadows,
      {{"only a shadow map", "shadow-edges", {}, with_shadows},
       {"a coarse shadow map",
        "shadow-edges",
        {.edits = {"bias = 0.002", "bias = 0.008"}, .shadow_map_size = 128},
        with_shadows},
       {"no bias", "shadow-acne", biased("0.0"), with_shadows},
       {"too much bias", "shadow-bias", biased("0.06"), with_shadows},
       {"test inverted", "factor-inverted", edited({"? 1.0 : 0.0", "? 0.0 : 1.0"}), with_shadows},
       {"ambient shadowed", "factor-misapplied", edited({"ambient * albedo", "ambient * albedo * " + lit}),
        with_shadows},
       {"all shadowed", "shadow-reach", edited({"gl_FragColor =", "color *= " + lit + "; gl_FragColor ="}),
        with_shadows},
       {"grey shadows", "shadow-reach", edited({"? 1.0 : 0.0", "? 1.0 : 0.4"}), with_shadows},
       {"no shadows", "shadows", with_values([](Scene& scene) { scene.shading.shadows = false; }), with_shadows},
       {"shadow map upside down", "shadow-test", edited({"at.xy).r", "vec2(at.x, 1.0 - at.y)).r"}), with_shadows},
       {"no step to 0..1", "", edited({".xyz * 0.5 + 0.5", ".xyz"}), with_shadows}});
}

TEST_F(GlslBugs, InVectors) {
  expect_stage(
      PipelineStage::lighting,
      {{"normals not transformed", "normal-space", edited({normal_transform, "gl_Normal"})},
       {"normals with w = 1", "normal-space", edited({normal_transform, "(M * vec4(gl_Normal, 1)).xyz"})},
       {"normals in view space", "normal-space", edited({normal_transform, "mat3(view) * " + normal_transform})},
       {"position in object space", "position-space", edited({"P = world.xyz", "P = gl_Vertex.xyz"})},
       {"lights through the view matrix", "light-space",
        edited({next_light, next_light + "light.position = view * light.position;"})},
       {"eye not set", "view-vector", edited({"eye - P", "-P"})},
       {"a stale eye", "view-vector", edited({"eye - P", "vec3(0, 2, 7) - P"})},
       {"V reversed", "view-vector", edited({"eye - P", "P - eye"})},
       {"L not normalized", "unnormalized-vector", edited({"normalize(offset)", "offset"})},
       {"H not normalized", "unnormalized-vector", edited({"normalize(L + V)", "(L + V) / 2.0"})},
       {"H against V", "highlight", edited({"dot(N, H)", "dot(V, H)"})},
       {"no max()", "missing-clamp", edited({"max(dot(N, L), 0.0)", "dot(N, L)"})},
       {"abs()", "missing-clamp", edited({"max(dot(N, L), 0.0)", "abs(dot(N, L))"})},
       {"half Lambert", "", edited({"max(dot(N, L), 0.0)", "(dot(N, L) * 0.5 + 0.5)"})},
       {"pow's arguments swapped", "",
        edited({"pow(max(dot(N, H), 0.0), shininess)", "0.02 * pow(shininess, max(dot(N, H), 0.0))"})}});
}

TEST_F(GlslBugs, InFactorsAndValues) {
  expect_stage(
      PipelineStage::lighting,
      {{"highlight not attenuated", "factor-left-out",
        edited({light_sum, "light.color * (fade * diffuse + specular)"})},
       {"white highlight", "factor-left-out", edited({light_sum, "fade * (light.color * diffuse + specular)"})},
       {"ambient without albedo", "factor-left-out", edited({"ambient * albedo", "ambient"})},
       {"highlight times albedo", "factor-misapplied", edited({"? ks *", "? ks * albedo *"})},
       {"highlight times N.L", "factor-misapplied", edited({"? ks *", "? ks * dot(N, L) *"})},
       {"attenuated twice", "factor-twice", edited({"* fade *", "* fade * fade *"})},
       {"ambient in the loop", "ambient-per-light",
        edited({"color = ambient * albedo", "color = vec3(0)", "color += ", "color += ambient * albedo + "})},
       {"attenuation swapped", "attenuation", edited({next_light, next_light + "light.fade = light.fade.xzy;"})},
       {"spot in degrees", "spot", edited({"radians(light.cone)", "light.cone"}), with_spot},
       {"spot reversed", "missing-light", edited({"dot(-L, light.axis)", "dot(L, light.axis)"}), with_spot},
       {"another cone", "light-value", edited({"radians(light.cone)", "radians(light.cone + vec2(5, 3))"}), with_spot},
       {"a light moved", "light-value", with_values([](Scene& scene) {
          scene.lights[0].position += Vec3{-1, 0.5, 0.8};
        })},
       {"a light turned", "light-value", with_values([](Scene& scene) {
          scene.lights[1].direction = glm::normalize(Vec3{0.2, -0.8, -0.5});
        })},
       {"lights averaged", "brightness", edited({"* fade *", "* fade / float(light_count) *"})},
       {"another ambient", "ambient-value", with_values([](Scene& scene) {
          scene.ambient = {0.2, 0.2, 0.3};
        })},
       {"another material", "material-value", with_values([](Scene& scene) {
          scene.materials.at(static_cast<std::size_t>(scene.objects[2].materials[0])).shininess = 40;
        })},
       {"brightest light only", "", edited({"color += " + light_sum, "color = max(color, " + light_sum + ")"})}});
}

TEST_F(GlslBugs, InMipmaps) {
  const auto minified_by = [](GLint filter) { return with_sampler({GL_TEXTURE_MIN_FILTER}, filter); };
  Strings all = with_mipmaps;
  all.emplace_back("materials.globe.diffuse_map=null");
  expect_stage(PipelineStage::texture,
               {{"a coarser level", "mipmap-bias", edited({"(map, uv)", "(map, uv, 1.5)"}), all},
                {"no mipmaps", "texture-filter", minified_by(GL_LINEAR), all},
                {"nearest within a level", "texture-filter", minified_by(GL_NEAREST_MIPMAP_LINEAR), all},
                {"uvs a little large", "uvs", edited({"(map, uv)", "(map, uv * 1.03)"}), all},
                {"mipmaps not decoded", "gamma",
                 with_values([](Scene& scene) { scene.image.texture_encoding = Encoding::linear; }), all}});
}

TEST_F(GlslBugs, InNormalMaps) {
  const auto bug = [](const char* name, const char* id, const Strings& edits) {
    return GlslBug{name, id, edited(edits), with_normal_maps};
  };
  const std::string in_world = "tangent = mat3(M) * gl_MultiTexCoord1.xyz, bitangent = mat3(M) *";
  const std::string in_object = "tangent = gl_MultiTexCoord1.xyz, bitangent =";
  expect_stage(PipelineStage::lighting,
               {bug("not unpacked", "normal-map", {".rgb * 2.0 - 1.0", ".rgb"}),
                bug("TBN transposed", "normal-map", {"(TBN *", "(transpose(TBN) *"}),
                bug("green flipped", "normal-map", {"normalize(bitangent)", "-normalize(bitangent)"}),
                bug("tangents in object space", "normal-map", {in_world, in_object}),
                bug("all in object space", "normal-space", {in_world, in_object, normal_transform, "gl_Normal"})});
  const auto decoded = [](Scene& scene) {
    for (Material& material : scene.materials) material.maps[of_normal].sampler.encoding = Encoding::srgb;
  };
  expect_stage(PipelineStage::texture,
               {{"an sRGB normal map", "texture-decoding", with_values(decoded), with_normal_maps}});
}

TEST_F(GlslBugs, InHdr) {
  const auto bug = [](const char* name, const char* id, const std::string& text) {
    return GlslBug{name, id, edited({final_color, text}), with_hdr};
  };
  expect_stage(PipelineStage::image, {bug("Reinhard without exposure", "tone-map", "srgb(color / (1.0 + color))"),
                                      bug("another exposure", "exposure", "srgb(1.0 - exp(-1.9 * color))"),
                                      bug("tone map after gamma", "tone-map", "1.0 - exp(-0.8 * srgb(color))"),
                                      bug("a buffer of bytes", "tone-map", "srgb(1.0 - exp(-0.8 * min(color, 1.0)))")});
}

TEST_F(GlslBugs, InPbr) {
  const auto bug = [](const char* name, const char* id, const Strings& edits) {
    return GlslBug{name, id, edited(edits), with_pbr};
  };
  expect_stage(PipelineStage::lighting,
               {bug("roughness not squared", "roughness", {"a = r * r", "a = r"}),
                bug("the k of environments", "masking", {"(r + 1.0) * (r + 1.0) / 8.0", "r * r / 2.0"}),
                bug("diffuse without pi", "missing-pi", {"base / pi", "base"}),
                bug("D without pi", "missing-pi", {"(pi * pow", "(pow"}),
                bug("F0 not mixed", "metallic", {"mix(vec3(0.04), base, metallic)", "vec3(0.04)"}),
                bug("metals are diffuse", "metallic", {"(1.0 - metallic) * ", ""}),
                bug("diffuse without 1 - F", "metallic", {"(1.0 - F) * ", ""}),
                bug("channels swapped", "pbr-channels", {"uv).bg", "uv).gb"})});
}

TEST_F(GlslBugs, InAReflection) {
  const Strings sets{
      R"(image.background_map={"faces": ["@sky.ppm", "@sky.ppm", "@sky.ppm", "@sky.ppm", "@sky.ppm", "@sky.ppm"]})",
      "image.background=1",
      "camera.fov_y=20",
      "image.encoding=linear",
      R"(materials={"chrome": {"diffuse": 0, "mirror": 1}})",
      R"(objects=[{"shape": "box", "material": "chrome", "transform": [{"scale": [30, 30, 1]}, {"rotate_y": 12}]}])"};
  const GlslChanges reversed{.edits = {final_color, "texture(sky, reflect(V, N)).rgb"},
                             .state = [this] { upload_sky(); }};
  expect_stage(PipelineStage::lighting, {{"reflect() reversed", "reflection", reversed, sets}});
}

// No mistake draws these, though some come near.
TEST_F(GlslBugs, OfOtherKindsGetNoCause) {
  Strings shadowed_bumps = with_normal_maps;
  shadowed_bumps.push_back(with_shadows[0]);
  const std::vector<GlslBug> bugs{
      {"Fresnel by N.V", "", edited({"1.0 - dot(h, v)", "1.0 - nv"}), with_pbr},
      {"tone map by luminance", "",
       edited({final_color, "srgb(min(color / (1.0 + dot(color, vec3(0.2, 0.7, 0.1))), 1.0))"}), with_hdr},
      {"always level 1", "", edited({"texture(map, uv)", "textureLod(map, uv, 1.0)"}), with_mipmaps},
      {"bumps at other uvs", "", edited({"(normal_map, uv)", "(normal_map, uv * 3.0)"}), shadowed_bumps},
      {"a light cut off", "", edited({"* fade *", "* fade * step(P.x, 0.7) *"}), with_shadows},
      {"an unlit face",
       "",
       edited({"* fade *", "* fade * float(textured || N.y < 0.999) *"}),
       {"image.background=0", "ambient=0"}}};
  for (const GlslBug& bug : bugs) {
    const Diagnosis diagnosis = diagnosis_of(draw_with_glsl(scene_with(bug.sets), bug.changes), bug.sets);
    const Json json = verdict_of(diagnosis, {}, {}, "").json;
    EXPECT_TRUE(!diagnosis.explained && diagnosis.causes.empty()) << bug.name << json["message"];
    EXPECT_EQ(json["stage_is_guess"], true) << bug.name;
  }
}

TEST_F(GlslBugs, AJpegIsToldFromTheBugUnderItAndFromALossOfColour) {
  const auto ids_in = [&](const Image& image) {
    Strings ids;
    for (const Cause& cause : diagnosis_of(image, {}).causes) ids.emplace_back(cause.id);
    return ids;
  };
  const auto as_jpeg = [&](const GlslChanges& changes) {
    return decode_image(
        encode_image(draw_with_glsl(scene_with({}), changes), format_for("a.jpg", {}, false), Encoding::srgb), "a.jpg");
  };
  EXPECT_EQ(ids_in(as_jpeg({})), Strings{"jpeg"});
  EXPECT_EQ(ids_in(as_jpeg(edited({"eye - P", "P - eye"}))), (Strings{"view-vector", "jpeg"}));
  EXPECT_EQ(ids_in(draw_with_glsl(scene_with({}),
                                  edited({final_color, "vec3(dot(" + final_color + ", vec3(0.299, 0.587, 0.114)))"}))),
            Strings{});
}

TEST_F(GlslBugs, AScreenshotIsSearchedAndThenDiagnosed) {
  const Image picture = draw_with_glsl(scene_with({}), edited({"eye - P", "P - eye"}));
  Image screenshot = make_image(260, 200, {});
  std::mt19937 random;
  for (std::size_t i = 0; i < pixel_count(screenshot); ++i) {
    const Pixel pixel = pixel_number(screenshot.width, i);
    const Pixel within = pixel - Pixel{31, 40};
    const bool inside = contains(Region{.size = {picture.width, picture.height}}, within);
    store_values(screenshot, pixel,
                 inside ? stored_values(picture, within) : Vec4{static_cast<double>(random() % 256) / 255});
  }
  const Diagnosis diagnosis = diagnosis_of(screenshot, {});
  ASSERT_EQ(diagnosis.causes.size(), 2U);
  EXPECT_EQ(diagnosis.causes[0].value, (std::vector{31.0, 40.0}));
  EXPECT_EQ(diagnosis.causes[1].id, "view-vector");
}

}  // namespace
}  // namespace lambent
