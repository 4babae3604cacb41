#include <glm/gtc/quaternion.hpp>

#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_culling(MistakeList& list) {
  list.rare("culling",
            "glFrontFace(GL_CCW) and glCullFace(GL_BACK). A flipped y, or a mirroring matrix, reverses the winding.");
  const auto add = [&](CulledFaces culled, const char* message) {
    for (const BackFaces lit : {BackFaces::keep, BackFaces::flip}) {
      list.add({message}, [=](Guess& guess) {
        guess.fragment_tests.culled = culled;
        for (Material& material : guess.scene.materials) material.back_faces = lit;
      });
    }
  };
  add(CulledFaces::front, "Front faces are culled, and back faces drawn.");
  add(CulledFaces::back, "Back faces are culled, and the scene draws them.");
  add(CulledFaces::none, "Back faces are drawn, and the scene culls them.");
  add(CulledFaces::by_winding, "Mirrored objects are inside out: their transform reverses the winding that is culled.");
}

void add_depth_test(MistakeList& list) {
  list.rare("depth-test",
            "glEnable(GL_DEPTH_TEST) with GL_LESS, on a framebuffer that has a depth buffer, cleared to 1.");
  const auto add = [&](Winner winner, const char* message) {
    list.add({message}, [=](Guess& guess) { guess.fragment_tests.winner = winner; });
  };
  add(Winner::last_drawn, "There is no depth test: what is drawn last wins.");
  add(Winner::farthest, "The depth test is reversed: the farthest fragment wins.");
  add(Winner::first_drawn, "What is drawn first wins, as if all fragments had one depth.");
  constexpr std::string_view fix = "Clear the depth buffer once a frame, before the first draw call.";
  const std::size_t count = list.scene.objects.size();
  list.add({.message = "The depth buffer is cleared before each object, so later ones cover earlier ones.", .fix = fix},
           [count](Guess& guess) {
             guess.fragment_tests.cleared = {0, count};
           });
  Fitting objects{{{1}}};
  for (std::size_t i = 2; i < std::min<std::size_t>(count, 64); ++i) objects.starts.push_back({static_cast<double>(i)});
  if (count > 2) {
    list.fit(objects, [fix](Guess& guess, const FormValues& value) {
      const auto first = std::max<std::size_t>(static_cast<std::size_t>(value[0]), 1);
      guess.fragment_tests.cleared = {first - 1, first};
      const std::string& name = guess.scene.objects[first].name;
      return Cause{.message = "The depth buffer is cleared before " + name + " is drawn.", .subject = name, .fix = fix};
    });
  }
  if (!has_window_depth(list.scene.camera)) return;
  for (const int bits : {8, 10, 12, 16}) {
    list.add({.message = fmt::format("The depth buffer has only {} bits, so surfaces fight.", bits),
              .value = {static_cast<double>(bits)},
              .fix = "Use a depth buffer of 24 bits or floats, and move the near plane out."},
             [bits](Guess& guess) { guess.fragment_tests.depth_bits = bits; });
  }
}

/// Each guess that moves an object builds the scene's BVH again, which takes too long for thousands of copies.
bool has_few_shapes(const Evidence& evidence) { return evidence.predictor.stage.surfaces->size() <= 2000; }

/// The mesh with each vertex moved, at its depth, to where `snap` puts its place in pixels from the bottom left.
std::shared_ptr<const Mesh> snapped_mesh(const Scene& scene, const Object& object,
                                         const std::function<Vec2(const Vec2&)>& snap) {
  const View view = view_of(scene.camera, aspect_of(scene.image));
  const Vec2 half = Vec2{scene.image.width, scene.image.height} / 2.0;
  const Mat4 to_stored = glm::inverse(object.placements[0]);
  Mesh mesh = *object.mesh;
  for (Vec3f& position : mesh.positions) {
    const Vec3 world = transform_point(object.placements[0], position);
    const double depth = glm::dot(world - view.origin.middle, view.forward);
    if (depth <= view.near) continue;
    const Mat3 plane{view.origin.per_x + view.direction.per_x * depth, view.origin.per_y + view.direction.per_y * depth,
                     view.forward};
    const Vec2 screen = glm::inverse(plane) * (world - view.origin.middle - view.direction.middle * depth);
    const Vec2 shift = snap((screen + 1.0) * half) / half - 1.0 - screen;
    const Vec3 moved = transform_point(to_stored, world + plane * Vec3{shift, 0});
    if (!(glm::length(moved) < 1e6)) continue;
    position = moved;
    extend(mesh.bounds, moved);
  }
  mesh.radius = glm::length(half_size(mesh.bounds));
  return std::make_shared<const Mesh>(std::move(mesh));
}

void add_snapped_vertices(MistakeList& list) {
  list.rare("snapped-vertices",
            "Keep screen positions as floats, or with 8 bits below the pixel. Do not cast them to int.");
  constexpr std::size_t most_triangles = 50'000;  // each form copies the meshes and builds their BVH
  const Scene& scene = *list.evidence.predictor.stage.scene;
  std::size_t triangles = 0;
  for (const Object& object : scene.objects) triangles += object.mesh ? object.mesh->triangles.size() : 0;
  if (triangles > most_triangles || triangles == 0 || !has_few_shapes(list.evidence)) return;
  const auto add = [&](std::string_view how, double cell, const Vec2& bias, const Vec2& offset) {
    const auto snap = [&](const Vec2& place) { return glm::floor(place / cell + bias) * cell + offset; };
    std::vector<std::shared_ptr<const Mesh>> meshes;
    for (const Object& object : scene.objects)
      meshes.push_back(object.mesh && object.placements.size() == 1 ? snapped_mesh(scene, object, snap) : object.mesh);
    list.add({fmt::format("Vertices are {}.", how)}, [meshes](Guess& guess) {
      guess.varyings.from_true_meshes = true;
      guess.shape_changes.emplace_back([meshes](Object& object, std::size_t index) { object.mesh = meshes[index]; });
    });
  };
  for (const double offset : {0.0, 0.5}) {
    add("rounded to whole pixels", 1, Vec2{0.5}, Vec2{offset});
    add("truncated to whole pixels", 1, {0, 0}, Vec2{offset});
    add("truncated to whole pixels", 1, {0, 1}, {offset, -offset});
  }
  add("rounded to every second pixel", 2, Vec2{0.5}, Vec2{0});
  add("rounded to half pixels", 0.5, Vec2{0.5}, Vec2{0});
}

void add_loop_slips(MistakeList& list) {
  list.rare("barycentrics", "The weight of a corner is the edge function of the edge opposite to it.");
  for (const std::string_view order : wrong_channel_orders) {
    list.add({"The barycentric weights are given to the wrong corners."},
             [order](Varyings& varyings) { varyings.weight_order = channels_named(order); });
  }

  list.rare("missing-object",
            "Check the bounds of the loop over objects, the draw call's count, and the object's winding.")
      .repeats = true;
  for (const std::size_t index : list.evidence.suspect_objects) {
    const std::string& name = list.scene.objects[index].name;
    list.add({fmt::format("The object {} is missing.", name), name}, [name](Guess& guess) {
      guess.shape_changes.emplace_back([name](Object& object, std::size_t) {
        if (object.name == name) object.visible = object.casts_shadows = false;
      });
    });
  }
}

/// Makes the model matrix anew by `rule`, for each copy of the objects with this name, or else of all.
void move_objects(Guess& guess, const std::optional<std::string>& name, const MatrixRule& rule) {
  guess.shape_changes.emplace_back([=](Object& object, std::size_t) {
    if (name && object.name != name) return;
    const Mat4 from_stored = object.mesh ? object.mesh->from_stored : Mat4{1};
    for (Mat4& placement : object.placements) {
      const Mat4 wrong = rule(placement * glm::inverse(from_stored)) * from_stored;
      if (is_within_limits(wrong)) placement = wrong;
    }
  });
}

/// A model matrix as T R S.
struct MatrixParts {
  Mat4 t, r, s;
};

MatrixParts parts_of_matrix(const Mat4& model) {
  const Vec3 sizes{glm::length(model[0]), glm::length(model[1]), glm::length(model[2])};
  return {translation(model[3]), Mat4{Mat3{unit_or_zero(model[0]), unit_or_zero(model[1]), unit_or_zero(model[2])}},
          scaling(sizes)};
}

/// The turn about the same axis by as many radians as this one has degrees.
Mat4 with_degrees_as_radians(const Mat4& turn) {
  const glm::dquat quaternion = glm::quat_cast(turn);
  const Vec3 axis = Vec3{quaternion.x, quaternion.y, quaternion.z} * (quaternion.w < 0 ? -1.0 : 1.0);
  return turn_by(unit_or_zero(axis) * glm::degrees(2 * std::atan2(glm::length(axis), std::abs(quaternion.w))));
}

void add_model_matrices_of(MistakeList& list, const std::optional<std::string>& name) {
  using Parts = const MatrixParts&;
  const auto add = [&](std::string_view how, Mat4 (*wrong)(Parts)) {
    const MatrixRule rule = [wrong](const Mat4& model) { return wrong(parts_of_matrix(model)); };
    list.add({fmt::format("The model matrix of {} {}.", name.value_or("each object"), how), name.value_or("all")},
             [=](Guess& guess) { move_objects(guess, name, rule); });
  };
  add("is the identity", [](Parts) { return Mat4{1}; });
  add("has no translation", [](Parts m) { return m.r * m.s; });
  add("has no rotation", [](Parts m) { return m.t * m.s; });
  add("has no scale", [](Parts m) { return m.t * m.r; });
  add("turns the wrong way", [](Parts m) { return m.t * glm::transpose(m.r) * m.s; });
  add("has its upper 3 x 3 transposed", [](Parts m) { return m.t * m.s * glm::transpose(m.r); });
  add("is S R T in place of T R S", [](Parts m) { return m.s * m.r * m.t; });
  add("translates before it scales and rotates", [](Parts m) { return m.r * m.s * m.t; });
  add("translates before it rotates", [](Parts m) { return m.r * m.t * m.s; });
  add("rotates before it scales", [](Parts m) { return m.t * m.s * m.r; });
  add("takes its angle in degrees as radians", [](Parts m) { return m.t * with_degrees_as_radians(m.r) * m.s; });
}

/// Fits where the object stands, and perhaps how it is turned and scaled about its middle.
void fit_object_pose(MistakeList& list, std::size_t index, bool turns) {
  const std::string name = list.scene.objects[index].name;
  Bounds bounds;
  for (const Object& object : list.evidence.predictor.stage.scene->objects) {
    if (object.name == name) extend(bounds, world_bounds(object));
  }
  const double unit = list.evidence.pixel_length;
  const double angle = std::min(1.5 * unit / glm::length(half_size(bounds)), 0.1);
  const double turn_step = turns ? angle : 0;
  Fitting fitting{.step = {unit, unit, unit, turn_step, turn_step, turn_step, turn_step}, .moves_edges = true};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const double sizes : {-2.0, -1.0, 1.0, 2.0})
      fitting.starts.emplace_back().at(axis) = sizes * max_component(half_size(bounds));
  }
  list.fit(fitting, [=](Guess& guess, const FormValues& value) {
    const Vec3 shift = triple_at(value, 0);
    const double size = std::exp(std::clamp(value[6], -3.0, 3.0));
    const Mat4 motion = translation(center(bounds) + shift) * turn_by(triple_at(value, 3)) * scaling(Vec3{size}) *
                        translation(-center(bounds));
    move_objects(guess, name, [motion](const Mat4& model) { return motion * model; });
    std::vector<std::string> changes;
    const double turned = glm::length(triple_at(value, 3));
    if (turned > angle / 4) changes.push_back(fmt::format("turned by {:.3g} degrees", glm::degrees(turned)));
    if (std::abs(size - 1) > angle / 4) changes.push_back(fmt::format("scaled by {:.3g}", size));
    if (glm::length(shift) > unit / 4 || changes.empty())
      changes.push_back("moved by " + fitted_text(shift, glm::length(shift)));
    return Cause{fmt::format("The object {} is {}.", name, fmt::join(changes, " and ")), name, numbers_in(shift)};
  });
}

void add_misplaced_objects(MistakeList& list) {
  if (!has_few_shapes(list.evidence)) return;
  const std::vector<std::size_t>& suspects = list.evidence.suspect_objects;
  list.rare(
      "model-matrix",
      "model = translate * rotate * scale, with angles in radians, set before each draw call and not transposed.");
  if (list.scene.objects.size() > 1) add_model_matrices_of(list, std::nullopt);
  if (suspects.empty()) return;
  add_model_matrices_of(list, list.scene.objects[suspects[0]].name);

  list.values("object-pose", "Hold the object's model matrix against its transform in the scene.");
  for (const bool turns : {false, true}) fit_object_pose(list, suspects[0], turns);
  if (suspects.size() > 1) fit_object_pose(list, suspects[1], false);
}

}  // namespace

void list_coverage_mistakes(MistakeList& list) {
  list.stage = PipelineStage::coverage;
  for (const auto add : {add_culling, add_depth_test, add_snapped_vertices, add_loop_slips, add_misplaced_objects})
    add(list);
}

}  // namespace lambent
