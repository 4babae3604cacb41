// Draws scenes with Mesa's OpenGL, and holds Lambent's presets against them.

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

#include <glm/gtc/matrix_transform.hpp>

#include "compare/metrics.h"
#include "render/aovs.h"
#include "support/support.h"

namespace lambent {
namespace {

constexpr int gl_width = 256;
constexpr int gl_height = 192;

const char* const gl_scene_text = R"({"convention": "opengl-fixed",
  "image": {"width": 256, "height": 192, "background": [0.1, 0.2, 0.4]},
  "camera": {"position": [1.1, 2.3, 5.2], "look_at": [0.1, -0.1, 0], "fov_y": 40, "near": 1, "far": 40},
  "ambient": 0.2,
  "lights": [{"type": "point", "position": [3, 4, 3], "color": [0.8, 0.7, 0.6], "attenuation": [0.5, 0.05, 0.01]},
             {"type": "directional", "to_light": [-2, 1, 0.5], "color": [0.2, 0.3, 0.5], "ambient": 0.05}],
  "objects": [
    {"shape": "sphere", "segments": 14, "material": {"diffuse": [0.7, 0.2, 0.1], "specular": 0.9, "shininess": 12},
     "transform": [{"scale": [1, 0.7, 0.8]}, {"rotate_z": 20}, {"translate": [-0.8, 0, 0]}]},
    {"shape": "box", "material": {"diffuse": [0.2, 0.6, 0.3], "emissive": 0.05},
     "transform": [{"rotate_y": 33}, {"rotate_x": 11}, {"translate": [1.1, 0, 0.2]}]},
    {"shape": "quad", "size": 4, "transform": [{"rotate_x": -90}, {"rotate_y": 7}, {"translate": [0, -0.6, -0.3]}]}]})";

const char* const vertex_shader = R"(#version 120
  varying vec3 position, normal;
  void main() {
    gl_Position = ftransform();
    position = vec3(gl_ModelViewMatrix * gl_Vertex);
    normal = gl_NormalMatrix * gl_Normal;
  })";

const char* const fragment_shader = R"(#version 120
  varying vec3 position, normal;
  void main() {
    vec3 n = normalize(normal), v = normalize(-position);
    gl_FragColor = gl_FrontLightModelProduct.sceneColor;
    for (int i = 0; i < 2; ++i) {
      vec3 offset = gl_LightSource[i].position.xyz - position * gl_LightSource[i].position.w, l = normalize(offset);
      float d = length(offset);
      vec4 sum = gl_FrontLightProduct[i].ambient + gl_FrontLightProduct[i].diffuse * max(dot(n, l), 0.0);
      if (dot(n, l) > 0.0) sum += gl_FrontLightProduct[i].specular * pow(max(dot(n, normalize(l + v)), 0.0), gl_FrontMaterial.shininess);
      gl_FragColor += sum / (gl_LightSource[i].constantAttenuation + d * (gl_LightSource[i].linearAttenuation + d * gl_LightSource[i].quadraticAttenuation));
    }
  })";

class OpenGl : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(OSMesaMakeCurrent(context_, window_.data(), GL_UNSIGNED_BYTE, gl_width, gl_height));
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_NORMALIZE);
    glEnable(GL_LIGHTING);
  }

  void TearDown() override { OSMesaDestroyContext(context_); }

  static void use_shaders() {
    const GLuint program = glCreateProgram();
    for (const auto& [kind, text] :
         {std::pair{GL_VERTEX_SHADER, vertex_shader}, {GL_FRAGMENT_SHADER, fragment_shader}}) {
      const GLuint shader = glCreateShader(static_cast<GLenum>(kind));
      glShaderSource(shader, 1, &text, nullptr);
      glCompileShader(shader);
      glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
  }

  /// Draws into a framebuffer of its own with the scene's number of samples, and resolves that into the window.
  static ComparedImage draw_with_gl(const Scene& scene) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (const auto& [format, place] :
         {std::pair{GL_RGBA8, GL_COLOR_ATTACHMENT0}, {GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT}}) {
      GLuint buffer = 0;
      glGenRenderbuffers(1, &buffer);
      glBindRenderbuffer(GL_RENDERBUFFER, buffer);
      glRenderbufferStorageMultisample(GL_RENDERBUFFER, scene.image.samples == 1 ? 0 : scene.image.samples,
                                       static_cast<GLenum>(format), gl_width, gl_height);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, static_cast<GLenum>(place), GL_RENDERBUFFER, buffer);
    }
    const Vec3f background{scene.image.background};
    glClearColor(background.x, background.y, background.z, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    set_camera_and_lights(scene);
    for (const Object& object : scene.objects) draw_object(scene, object);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, gl_width, gl_height, 0, 0, gl_width, gl_height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    Image image = make_image(gl_width, gl_height, {});
    for (int y = 0; y < gl_height; ++y)
      glReadPixels(0, y, gl_width, 1, GL_RGB, GL_UNSIGNED_BYTE, pixel_at<std::uint8_t>(image, 0, gl_height - 1 - y));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
    return as_compared(image, false);
  }

  static Comparison compare_with(const ComparedImage& drawn, const Scene& scene, double levels = 1) {
    return compare(as_compared(draw(scene, bytes_format).image, false), drawn, {levels * one_level});
  }

  static testing::AssertionResult matches(const Comparison& comparison) {
    return testing::AssertionResult{comparison.match}
           << comparison.over.size() << " pixels are over, " << comparison.over_on_edges << " of them among "
           << comparison.edge_pixels << " on edges; the worst by " << 255 * comparison.max_error;
  }

 private:
  static void set_camera_and_lights(const Scene& scene) {
    const auto& camera = std::get<LookAtCamera>(scene.camera);
    const double fov = glm::radians(std::get<Perspective>(camera.lens).fov);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixd(&glm::perspective(fov, aspect_of(scene.image), camera.near, camera.far)[0][0]);
    glMatrixMode(GL_MODELVIEW);
    glLoadMatrixd(&glm::lookAt(camera.position, camera.look_at, camera.up)[0][0]);
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, &Vec4f{scene.ambient, 1}[0]);
    GLenum name = GL_LIGHT0;
    for (const Light& light : scene.lights) {
      Vec4f position = light.type == LightType::point ? Vec4{light.position, 1} : Vec4{-light.direction, 0};
      const Vec3f attenuation{light.attenuation};
      glLightfv(name, GL_POSITION, &position[0]);
      glLightfv(name, GL_AMBIENT, &Vec4f{light.ambient, 1}[0]);
      glLightfv(name, GL_DIFFUSE, &Vec4f{light.color, 1}[0]);
      glLightfv(name, GL_SPECULAR, &Vec4f{light.specular, 1}[0]);
      glLightf(name, GL_CONSTANT_ATTENUATION, attenuation.x);
      glLightf(name, GL_LINEAR_ATTENUATION, attenuation.y);
      glLightf(name, GL_QUADRATIC_ATTENUATION, attenuation.z);
      glEnable(name++);
    }
  }

  static void draw_object(const Scene& scene, const Object& object) {
    const Material& material = scene.materials.at(static_cast<std::size_t>(object.materials[0]));
    constexpr std::array<GLenum, color_count> names{GL_DIFFUSE, GL_AMBIENT, GL_SPECULAR, GL_EMISSION};
    for (std::size_t i = 0; i < color_count; ++i)
      glMaterialfv(GL_FRONT_AND_BACK, names.at(i), &Vec4f{material.colors.at(i), 1}[0]);
    glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, static_cast<float>(material.shininess));
    const Mesh& mesh = *object.mesh;
    glPushMatrix();
    glMultMatrixd(&object.placements[0][0][0]);
    glBegin(GL_TRIANGLES);
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
      const auto corner = [&](int k) { return mesh.positions[mesh.triangles[t][k]]; };
      for (int k = 0; k < 3; ++k) {
        const Vec3f normal = mesh.normals.values.empty() ? glm::cross(corner(1) - corner(0), corner(2) - corner(0))
                                                         : mesh.normals.values[indices_of(mesh.normals, mesh)[t][k]];
        glNormal3fv(&normal.x);
        glTexCoord2fv(&mesh.uvs.values[indices_of(mesh.uvs, mesh)[t][k]].x);
        glVertex3fv(&mesh.positions[mesh.triangles[t][k]].x);
      }
    }
    glEnd();
    glPopMatrix();
  }

  OSMesaContext context_ = OSMesaCreateContextExt(OSMESA_RGBA, 24, 0, 0, nullptr);
  std::vector<std::uint32_t> window_ = std::vector<std::uint32_t>(std::size_t{gl_width} * gl_height);
};

TEST_F(OpenGl, TheFixedPipelineMatchesItsPreset) {
  const ComparedImage drawn = draw_with_gl(load(gl_scene_text).scene);
  EXPECT_TRUE(matches(compare_with(drawn, load(gl_scene_text).scene)));
  EXPECT_FALSE(matches(compare_with(drawn, load(gl_scene_text, {"shading.viewer=local"}).scene)));
}

TEST_F(OpenGl, FlatShadingTakesTheProvokingVertex) {
  glShadeModel(GL_FLAT);
  const Scene last = load(gl_scene_text, {"shading.frequency=last-vertex"}).scene;
  EXPECT_TRUE(matches(compare_with(draw_with_gl(last), last)));
  glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
  const ComparedImage drawn = draw_with_gl(last);
  EXPECT_TRUE(matches(compare_with(drawn, load(gl_scene_text, {"shading.frequency=first-vertex"}).scene)));
  EXPECT_FALSE(matches(compare_with(drawn, last)));
}

TEST_F(OpenGl, AShaderMatchesThePerPixelPreset) {
  use_shaders();
  const Scene scene = load(gl_scene_text, {"convention=opengl"}).scene;
  EXPECT_TRUE(matches(compare_with(draw_with_gl(scene), scene)));
}

// Mesa snaps corners to 1/256 pixel, which tilts a steep triangle's depths by up to that share of their slope.
TEST_F(OpenGl, TheDepthBufferHoldsWindowDepth) {
  const Scene scene = load(gl_scene_text).scene;
  draw_with_gl(scene);
  BvhCache bvhs;
  const std::vector<float> depths =
      render_aovs(build_stage(scene, bvhs), Strings{"window_depth"}, whole_image(scene.image))[0].planes[0].values;
  std::vector<float> drawn(depths.size());
  glReadPixels(0, 0, gl_width, gl_height, GL_DEPTH_COMPONENT, GL_FLOAT, drawn.data());
  int wrong = 0;
  for (std::size_t i = 0; i < depths.size(); ++i) {
    const Pixel pixel = pixel_number(gl_width, i);
    wrong += std::abs(depths[i] - drawn[pixel_index(gl_width, {pixel.x, gl_height - 1 - pixel.y})]) > 5e-5 ? 1 : 0;
  }
  EXPECT_LE(wrong, 5);
  EXPECT_LT(std::ranges::min(drawn), 0.85);
}

TEST_F(OpenGl, MultisamplingShadesOnceAtThePixelsCentre) {
  for (const std::string convention : {"opengl-fixed", "opengl"}) {
    if (convention == "opengl") use_shaders();
    const auto scene = [&](const std::string& set) {
      return load(gl_scene_text, {"convention=" + convention, "image.samples=4", "image.multisample=true", set}).scene;
    };
    const ComparedImage drawn = draw_with_gl(scene("version=1"));
    EXPECT_TRUE(matches(compare_with(drawn, scene("version=1")))) << convention;
    EXPECT_FALSE(matches(compare_with(drawn, scene("image.multisample=false")))) << convention;
    EXPECT_FALSE(matches(compare_with(drawn, scene("image.sample_y=down")))) << convention;
  }
}

// Mesa takes its derivatives over 2 x 2 pixels and keeps mipmaps and weights in 8 bits.
TEST_F(OpenGl, AMinifiedTrilinearTextureIsWithinItsTolerance) {
  constexpr int side = 512;
  Image texture = make_image(side, side, {});
  for (int i = 0; i < 3 * side * side; ++i) {
    const int period = 4 << i % 3;  // a checkerboard of its own in each channel
    pixel_at<std::uint8_t>(texture, 0, 0)[i] = (i / 3 % side / period + i / 3 / side / period) % 2 == 0 ? 230 : 20;
  }
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, side, side, 0, GL_RGB, GL_UNSIGNED_BYTE, nullptr);
  for (int y = 0; y < side; ++y)
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, y, side, 1, GL_RGB, GL_UNSIGNED_BYTE,
                    pixel_at<std::uint8_t>(texture, 0, side - 1 - y));
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glEnable(GL_TEXTURE_2D);

  Scene scene = load(gl_scene_text,
                     {"objects.0=null", "objects.0=null", "lights=[]", "ambient=1", "objects.0.material.diffuse=1"})
                    .scene;
  Texture& map = scene.materials[0].maps[kd];
  map = {.sampler = {Filter::trilinear},
         .mipmaps = std::make_shared<const Mipmaps>(make_mipmaps(texture, Encoding::linear))};
  map.image = std::make_shared<const Image>(std::move(texture));
  const ComparedImage drawn = draw_with_gl(scene);
  const Comparison comparison = compare_with(drawn, scene, 8);
  EXPECT_TRUE(matches(comparison));
  EXPECT_LT(comparison.rmse, 1.5 * one_level);
  map.sampler.filter = Filter::bilinear;
  EXPECT_GT(compare_with(drawn, scene).rmse, 15 * one_level);
}

}  // namespace
}  // namespace lambent
