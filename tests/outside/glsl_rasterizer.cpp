#include "outside/glsl_rasterizer.h"

#include <glm/gtc/matrix_transform.hpp>

namespace lambent {
namespace {

// The vertex shader, and after the mark the fragment shader.
const std::string glsl_text = R"(#version 130
  uniform mat4 model, view, projection, light_matrix;
  uniform vec2 size;
  out vec3 P, normal, tangent, bitangent;
  out vec2 uv;
  void main() {
    mat4 M = model;
    vec4 world = M * gl_Vertex;
    P = world.xyz;
    normal = transpose(inverse3(M)) * gl_Normal;
    tangent = mat3(M) * gl_MultiTexCoord1.xyz, bitangent = mat3(M) * gl_MultiTexCoord2.xyz;
    uv = gl_MultiTexCoord0.xy;
    gl_Position = projection * view * world;
  }
@#version 130
  struct Light { vec4 position; vec3 color, fade, axis; vec2 cone; };
  uniform Light lights[4];
  uniform int light_count;
  uniform mat4 view, light_matrix;
  uniform vec3 eye, ambient, kd, ks;
  uniform float shininess;
  uniform vec2 pbr;
  uniform bool textured, shadowed, bumpy, ggx, has_pbr_map;
  uniform sampler2D map, shadow_map, normal_map, pbr_map;
  uniform samplerCube sky;
  in vec3 P, normal, tangent, bitangent;
  in vec2 uv;
  float shadow() {
    vec3 at = (light_matrix * vec4(P, 1)).xyz * 0.5 + 0.5;
    float bias = 0.002;
    return at.z - bias <= texture(shadow_map, at.xy).r ? 1.0 : 0.0;
  }
  vec3 srgb(vec3 c) { return mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c)); }
  vec3 cook_torrance(vec3 n, vec3 l, vec3 v, vec3 base) {
    const float pi = 3.14159265;
    vec2 values = has_pbr_map ? pbr * texture(pbr_map, uv).bg : pbr;
    float metallic = values.x, r = values.y, a = r * r, k = (r + 1.0) * (r + 1.0) / 8.0;
    vec3 h = normalize(l + v);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 0.0), nh = max(dot(n, h), 0.0);
    float D = a * a / (pi * pow(nh * nh * (a * a - 1.0) + 1.0, 2.0));
    vec3 F0 = mix(vec3(0.04), base, metallic);
    vec3 F = F0 + (1.0 - F0) * pow(clamp(1.0 - dot(h, v), 0.0, 1.0), 5.0);
    return ((1.0 - F) * (1.0 - metallic) * base / pi + D * F / (4.0 * mix(nl, 1.0, k) * mix(nv, 1.0, k))) * nl;
  }
  void main() {
    vec3 N = normalize(normal), V = normalize(eye - P);
    mat3 TBN = mat3(normalize(tangent), normalize(bitangent), N);
    if (bumpy) N = normalize(TBN * (texture(normal_map, uv).rgb * 2.0 - 1.0));
    vec3 texel = textured ? texture(map, uv).rgb : vec3(1);
    vec3 albedo = kd * texel;
    vec3 color = ambient * albedo;
    for (int i = 0; i < light_count; ++i) {
      Light light = lights[i];
      vec3 offset = light.position.xyz - P * light.position.w;
      vec3 L = normalize(offset);
      float d = length(offset);
      float fade = 1.0 / (light.fade.x + light.fade.y * d + light.fade.z * d * d);
      vec2 cone = cos(radians(light.cone));
      float spot = light.cone.y < 180.0 ? clamp((dot(-L, light.axis) - cone.y) / (cone.x - cone.y), 0.0, 1.0) : 1.0;
      float lit = shadowed && i == light_count - 1 ? shadow() : 1.0;
      vec3 H = normalize(L + V);
      vec3 diffuse = albedo * max(dot(N, L), 0.0);
      vec3 specular = dot(N, L) > 0.0 ? ks * pow(max(dot(N, H), 0.0), shininess) : vec3(0);
      if (ggx) diffuse = cook_torrance(N, L, V, albedo), specular = vec3(0);
      color += light.color * fade * spot * lit * (diffuse + specular);
    }
    gl_FragColor = vec4(srgb(clamp(color, 0.0, 1.0)), 1);
  })";

const std::string glsl_inverse = R"(mat3 inverse3(mat4 m) {
    vec3 a = m[0].xyz, b = m[1].xyz, c = m[2].xyz;
    return transpose(mat3(cross(b, c), cross(c, a), cross(a, b))) / dot(a, cross(b, c));
  }
  out vec3 P)";

GLuint glsl_program(const Strings& edits) {
  std::string text = replaced(glsl_text, "out vec3 P", glsl_inverse);
  for (std::size_t i = 0; i + 1 < edits.size(); i += 2) text = replaced(text, edits[i], edits[i + 1]);
  const GLuint program = glCreateProgram();
  for (const auto& [kind, part] : {std::pair{GL_VERTEX_SHADER, text.substr(0, text.find('@'))},
                                   {GL_FRAGMENT_SHADER, text.substr(text.find('@') + 1)}}) {
    const GLuint shader = glCreateShader(static_cast<GLenum>(kind));
    const char* source = part.c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    std::array<char, 1000> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    EXPECT_FALSE(contains(log.data(), "error")) << log.data();
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glUseProgram(program);
  return program;
}

class GlslRenderer {
 public:
  GlslRenderer(const Scene& scene, const GlslChanges& changes)
      : scene_{scene}, changes_{changes}, program_{glsl_program(changes.edits)} {
    for (int unit = 0; const char* name : {"map", "shadow_map", "normal_map", "pbr_map", "sky"})
      glUniform1i(place(name), unit++);
    glUniform2f(place("size"), static_cast<float>(scene.image.width), static_cast<float>(scene.image.height));
    glEnable(GL_DEPTH_TEST);
  }

  void draw_shadow_map() const {
    const int size = changes_.shadow_map_size;
    std::array<GLuint, 2> names{};
    glActiveTexture(GL_TEXTURE1);
    glGenTextures(1, names.data());
    glBindTexture(GL_TEXTURE_2D, names[0]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, size, size, 0, GL_DEPTH_COMPONENT, GL_FLOAT, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glActiveTexture(GL_TEXTURE0);
    glGenFramebuffers(1, &names[1]);
    glBindFramebuffer(GL_FRAMEBUFFER, names[1]);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, names[0], 0);
    glDrawBuffer(GL_NONE);
    glViewport(0, 0, size, size);
    glClear(GL_DEPTH_BUFFER_BIT);
    const Mat4 view = glm::lookAt(-10.0 * scene_.lights.back().direction, Vec3{0}, Vec3{0, 1, 0});
    const Mat4 projection = glm::ortho(-6.0, 6.0, -6.0, 6.0, 1.0, 20.0);
    set("view", view);
    set("projection", projection);
    set("light_matrix", projection * view);
    for (const Object& object : scene_.objects) draw_mesh(object);
    glUniform1i(place("shadowed"), 1);
  }

  /// Into a framebuffer with the scene's number of samples, which is then resolved into the window.
  void draw_picture() const {
    const int width = scene_.image.width;
    const int height = scene_.image.height;
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (const auto& [format, attachment] :
         {std::pair{GL_RGBA8, GL_COLOR_ATTACHMENT0}, {GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT}}) {
      GLuint buffer = 0;
      glGenRenderbuffers(1, &buffer);
      glBindRenderbuffer(GL_RENDERBUFFER, buffer);
      glRenderbufferStorageMultisample(GL_RENDERBUFFER, scene_.image.samples == 1 ? 0 : scene_.image.samples,
                                       static_cast<GLenum>(format), width, height);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, static_cast<GLenum>(attachment), GL_RENDERBUFFER, buffer);
    }
    const auto clear = [&](int c) { return static_cast<float>(encode(scene_.image.background[c], Encoding::srgb)); };
    glClearColor(clear(0), clear(1), clear(2), 1);
    glViewport(0, 0, width, height);
    glEnable(GL_CULL_FACE);
    set_camera_and_lights();
    if (changes_.state) changes_.state();
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (const Object& object : scene_.objects) {
      set_material(scene_.materials.at(static_cast<std::size_t>(object.materials[0])));
      if (object.name == changes_.depths_cleared_before) glClear(GL_DEPTH_BUFFER_BIT);
      draw_mesh(object);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
  }

 private:
  [[nodiscard]] GLint place(const std::string& name) const { return glGetUniformLocation(program_, name.c_str()); }
  void set(const std::string& name, const Vec3& value) const { glUniform3fv(place(name), 1, &Vec3f{value}[0]); }
  void set(const std::string& name, const Mat4& value) const {
    glUniformMatrix4fv(place(name), 1, GL_FALSE, &glm::mat4{value}[0][0]);
  }

  void set_camera_and_lights() const {
    const auto& camera = std::get<LookAtCamera>(scene_.camera);
    set("view", glm::lookAt(camera.position, camera.look_at, camera.up));
    set("projection", glm::perspective(glm::radians(std::get<Perspective>(camera.lens).fov), aspect_of(scene_.image),
                                       camera.near, camera.far));
    set("eye", camera.position);
    set("ambient", scene_.ambient);
    glUniform1i(place("light_count"), static_cast<int>(scene_.lights.size()));
    for (std::size_t i = 0; i < scene_.lights.size(); ++i) {
      const Light& light = scene_.lights[i];
      const std::string name = "lights[" + std::to_string(i) + "].";
      Vec4f position = has_position(light) ? Vec4{light.position, 1} : Vec4{-light.direction, 0};
      glUniform4fv(place(name + "position"), 1, &position[0]);
      glUniform2fv(place(name + "cone"), 1, &Vec2f{light.inner_angle, light.outer_angle}[0]);
      set(name + "color", light.color);
      set(name + "fade", light.attenuation);
      set(name + "axis", light.direction);
    }
  }

  void set_material(const Material& material) const {
    set("kd", material.colors[kd]);
    set("ks", material.colors[ks]);
    glUniform1f(place("shininess"), static_cast<float>(material.shininess));
    glUniform1i(place("ggx"), is_ggx(material) ? 1 : 0);
    glUniform2fv(place("pbr"), 1, &Vec2f{material.pbr.metallic, material.pbr.roughness}[0]);
    set_map(material, of_normal, GL_TEXTURE2, "bumpy");
    set_map(material, of_metallic_roughness, GL_TEXTURE3, "has_pbr_map");
    set_map(material, kd, GL_TEXTURE0, "textured");
  }

  /// Textures are given as linear floats, since Mesa's sRGB formats filter with few bits.
  void set_map(const Material& material, Coefficient kind, GLenum unit, const std::string& flag) const {
    const Texture& map = material.maps[kind];
    const Image* image = map.image.get();
    glUniform1i(place(flag), image != nullptr ? 1 : 0);
    if (image == nullptr) return;
    std::vector<float> texels;
    for (int i = 0; i < 3 * image->width * image->height; ++i) {
      const Vec4 stored = stored_values(*image, {i / 3 % image->width, image->height - 1 - i / 3 / image->width});
      texels.push_back(
          static_cast<float>(decode(stored[i % 3], map_encoding(map.sampler, kind, scene_.image.texture_encoding))));
    }
    glActiveTexture(unit);
    glBindTexture(GL_TEXTURE_2D, unit);  // any name of its own will do
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB32F, image->width, image->height, 0, GL_RGB, GL_FLOAT, texels.data());
    if (map.mipmaps) glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, map.mipmaps ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    if (changes_.sampler) changes_.sampler();
  }

  void draw_mesh(const Object& object) const {
    const Mesh& mesh = *object.mesh;
    set("model", object.placements[0] * glm::inverse(mesh.from_stored));
    glBegin(GL_TRIANGLES);
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
      const auto corner = [&](int k) {
        return transform_point(mesh.from_stored, mesh.positions[mesh.triangles[t][k]]);
      };
      const auto uv = [&](int k) { return Vec2{mesh.uvs.values[indices_of(mesh.uvs, mesh)[t][k]]}; };
      const glm::dmat2x3 along = glm::dmat2x3{corner(1) - corner(0), corner(2) - corner(0)} *
                                 glm::inverse(glm::dmat2{uv(1) - uv(0), uv(2) - uv(0)});
      glMultiTexCoord3dv(GL_TEXTURE1, &along[0].x);
      glMultiTexCoord3dv(GL_TEXTURE2, &along[1].x);
      for (int k = 0; k < 3; ++k) {
        Vec3 normal = mesh.normals.values.empty()
                          ? glm::normalize(glm::cross(corner(1) - corner(0), corner(2) - corner(0)))
                          : Vec3{mesh.normals.values[indices_of(mesh.normals, mesh)[t][k]]};
        glNormal3dv(&normal.x);
        glTexCoord2fv(&mesh.uvs.values[indices_of(mesh.uvs, mesh)[t][k]].x);
        const Vec3 position = corner(k);
        glVertex3dv(&position.x);
      }
    }
    glEnd();
  }

  const Scene& scene_;
  const GlslChanges& changes_;
  GLuint program_;
};

}  // namespace

Image draw_with_glsl(Scene scene, const GlslChanges& changes) {
  if (changes.values) changes.values(scene);
  Image image = make_image(scene.image.width, scene.image.height, {});
  std::vector<std::uint32_t> window(pixel_count(image));
  OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 24, 0, 0, nullptr);
  EXPECT_TRUE(OSMesaMakeCurrent(context, window.data(), GL_UNSIGNED_BYTE, image.width, image.height));
  const GlslRenderer renderer{scene, changes};
  if (scene.shading.shadows) renderer.draw_shadow_map();
  renderer.draw_picture();
  std::vector<std::uint8_t> bytes(4 * pixel_count(image));
  glPixelStorei(GL_PACK_ALIGNMENT, changes.pack_alignment);
  glReadPixels(0, 0, image.width, image.height, GL_RGB, GL_UNSIGNED_BYTE, bytes.data());
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
  OSMesaDestroyContext(context);
  for (int y = 0; y < image.height; ++y)
    std::copy_n(&bytes[3 * pixel_index(image.width, {0, y})], 3 * image.width,
                pixel_at<std::uint8_t>(image, 0, image.height - 1 - y));
  return image;
}

}  // namespace lambent
