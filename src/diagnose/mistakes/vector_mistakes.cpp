#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

Mat4 inverse_transpose_of(const Mat4& matrix) { return Mat4{glm::transpose(glm::inverse(Mat3{matrix}))}; }

// A guess is lit in world space. A normal that is wrong in view space is turned back by `from_view`.
void add_normal_space(MistakeList& list) {
  list.rare("normal-space",
            "N = normalize(transpose(inverse(mat3(model))) * normal), and the same with view * model if you light in "
            "view space.");
  const Mat4 frame = camera_to_world(list.scene.camera);
  const Mat4 view = glm::inverse(frame);
  const Mat4 from_view{Mat3{frame}};
  const Mat4 to_view{Mat3{view}};
  const auto add = [&](std::string_view how, const MatrixRule& rule) { add_normal_rule(list, how, rule); };
  using Model = const Mat4&;
  add("are not transformed: they stay in object space", [](Model) { return Mat4{1}; });
  add("stay in object space, while the lighting is done in view space", [=](Model) { return from_view; });
  add("stay in world space, while the lighting is done in view space",
      [=](Model model) { return from_view * inverse_transpose_of(model); });
  add("are in view space, while the lighting is done in world space",
      [=](Model model) { return to_view * inverse_transpose_of(model); });
  add("go through the model matrix with w = 1, which adds its translation", [](Model model) { return model; });
  add("go through the model-view matrix with w = 1, which adds its translation",
      [=](Model model) { return from_view * view * model; });
  add("go through the inverse of the model matrix, without the transpose",
      [](Model model) { return Mat4{glm::inverse(Mat3{model})}; });
  add("go through the transpose of the model matrix, without the inverse",
      [](Model model) { return Mat4{glm::transpose(Mat3{model})}; });
  add("point inwards", [](Model model) { return scaling(Vec3{-1}) * inverse_transpose_of(model); });
  add("are used as they are packed into colours, 0.5 N + 0.5",
      [](Model model) { return translation(Vec3{1}) * inverse_transpose_of(model); });
  for (int axis = 0; axis < 3; ++axis) {
    add(fmt::format("have their {} negated", std::string_view{"xyz"}.at(static_cast<std::size_t>(axis))),
        [axis](Model model) { return scaling(1.0 - 2.0 * Mat3{1}[axis]) * inverse_transpose_of(model); });
  }
}

void add_normal_mapping(MistakeList& list) {
  list.rare("normal-map", "N = normalize(mat3(T, B, N) * (2.0 * texel - 1.0)), with T, B and N in the lights' space.")
      .repeats = true;
  if (!has_normal_maps(list.scene)) return;
  list.add({"Normal maps are not applied."}, [](Material& material) { material.maps[of_normal] = {}; });
  list.add({"The green of normal maps, or the bitangent, is flipped."}, maps_of(of_normal),
           [](Texture& map) { map.sampler.flip_green = !map.sampler.flip_green; });
  const auto add = [&](const char* message, NormalBend bend, bool in_object_space = false) {
    list.add({message}, [=](Varyings& varyings) {
      varyings.bend = bend;
      if (in_object_space) varyings.tangent_matrix = [](const Mat4&) { return Mat4{1}; };
    });
  };
  using Tbn = const Mat3&;
  using Texel = const Vec3&;
  add("A normal map's texel is used without 2 * texel - 1.", [](Tbn m, Texel t) { return m * t; });
  add("The TBN matrix is transposed.", [](Tbn m, Texel t) { return right_bend(glm::transpose(m), t); });
  add("A normal map's vector stays in tangent space.", [](Tbn, Texel t) { return right_bend(Mat3{1}, t); });
  add("The red of normal maps, or T, is flipped.", [](Tbn m, Texel t) { return right_bend({-m[0], m[1], m[2]}, t); });
  add("T and B are swapped.", [](Tbn m, Texel t) { return right_bend({m[1], m[0], m[2]}, t); });
  add("Tangents stay in object space.", right_bend, true);
  const NormalBend squared_up = [](Tbn m, Texel t) {
    const Vec3 bitangent = unit_or_zero(glm::cross(m[2], m[0]));
    return right_bend({glm::cross(bitangent, m[2]), bitangent, m[2]}, t);
  };
  add("Tangents stay in object space.", squared_up, true);
}

void add_reflection(MistakeList& list) {
  list.rare("reflection", "texture(skybox, reflect(normalize(P - eye), N)), with all of them in world space.");
  if (!list.scene.image.skybox.map) return;
  const auto add = list.setter(&Guess::mirror_turn);
  add("Reflections are reversed: reflect() is given the vector to the eye, not from it.", glm::mat3{-1});
  add("The reflected vector is in view space.", glm::mat3{glm::inverse(camera_to_world(list.scene.camera))});
}

void add_position_and_eye(MistakeList& list) {
  list.rare("position-space", "P = (model * vec4(position, 1.0)).xyz, in the space of the lights and the eye.");
  const Mat4 frame = camera_to_world(list.scene.camera);
  const auto add = [&](const std::string& how, const MatrixRule& rule) {
    list.add({"The position that is lit " + how + '.'}, [=](Varyings& varyings) { varyings.position_matrix = rule; });
  };
  using Model = const Mat4&;
  add("stays in object space", [](Model model) { return glm::inverse(model); });
  add("goes through the model matrix with w = 0", [](Model model) { return translation(-model[3]); });
  add("is in view space, while the lights are in world space", [=](Model) { return glm::inverse(frame); });
  add("is in world space, while the lights are in view space", [=](Model) { return frame; });
  add("is (0, 0, 0) everywhere", [](Model) { return scaling(Vec3{0}); });

  list.rare("view-vector", "V = normalize(eye - P), with both in one space. In view space the eye is (0, 0, 0).");
  const Vec3 eye = frame[3];
  const auto add_eye = list.setter(&Varyings::eye);
  list.add({"V points away from the eye: it is P - eye."}, [](Varyings& varyings) { varyings.negated_v = true; });
  add_eye("V points to the world's origin, as if the eye's uniform were not set.", Vec3{0});
  add_eye("The eye's position is in world space, while the lighting is done in view space.",
          transform_point(frame, eye));
  add_eye("The eye's position is the view matrix's last column, not that of its inverse.",
          Vec3{glm::inverse(frame)[3]});
  add_eye("The eye's position is negated.", -eye);
  list.add({"V is normalize(eye): P is not subtracted."}, [eye](Varyings& varyings) { varyings.fixed_v = eye; });
  list.add({"V is (0, 0, 1) in world space."}, [](Varyings& varyings) { varyings.fixed_v = Vec3{0, 0, 1}; });

  list.values("view-vector", "V = normalize(eye - P). Set the eye's uniform whenever the camera moves.");
  const double length = list.evidence.typical_depth / 50;
  list.fit({.step = {length, length, length}}, [](Guess& guess, const FormValues& value) {
    const Vec3 place = guess.varyings.eye.emplace(Vec3{camera_to_world(guess.scene.camera)[3]} + triple_at(value, 0));
    const std::string text = fitted_text(place, 10 * glm::length(triple_at(value, 0)));
    return Cause{.message = "V points to about " + text + ", and not to the camera.", .value = numbers_in(place)};
  });
}

void add_wrong_vectors(MistakeList& list) {
  list.rare("unnormalized-vector", "L = normalize(light_position - P); V = normalize(eye - P); H = normalize(L + V).")
      .repeats = true;
  const auto add = [&](const char* name, std::string_view how, void (*change)(ShaderSteps&)) {
    list.add({.message = fmt::format("{} is not normalized{}.", name, how), .subject = name}, change);
  };
  add("L", "", [](ShaderSteps& steps) { steps.unit_l_in_diffuse = steps.unit_l_in_specular = false; });
  add("L", " in the diffuse term", [](ShaderSteps& steps) { steps.unit_l_in_diffuse = false; });
  add("L", " in the highlight", [](ShaderSteps& steps) { steps.unit_l_in_specular = false; });
  add("V", "", [](ShaderSteps& steps) { steps.unit_v = false; });
  add("H", ": it is L + V", [](ShaderSteps& steps) { steps.h_factor = 1.0F; });
  add("H", ": it is (L + V) / 2", [](ShaderSteps& steps) { steps.h_factor = 0.5F; });

  list.rare("highlight", "pow(max(dot(N, H), 0.0), shininess), or pow(max(dot(reflect(-L, N), V), 0.0), shininess).");
  list.add({"The highlight has L the wrong way round, as reflect(L, N) has it."},
           [](ShaderSteps& steps) { steps.negated_l_in_specular = true; });
  list.add({"R lacks its factor of 2."}, [](ShaderSteps& steps) { steps.reflection_factor = 1; });
  list.add({"The highlight is multiplied by the shininess, not raised to it."},
           [](ShaderSteps& steps) { steps.exponent_multiplies = true; });
  list.add({"The highlight is R.N, not R.V."}, [](ShaderSteps& steps) { steps.peak = PeakAxis::normal; });
  list.add({"The highlight is H.V or H.L, not H.N."}, [](ShaderSteps& steps) { steps.peak = PeakAxis::to_eye; });
}

void add_missing_clamp(MistakeList& list) {
  list.rare("missing-clamp", "Write max(dot(N, L), 0.0), and the same inside pow().");
  for (const bool facing : {true, false}) {
    const auto add = [&](const char* message, Coefficient term, Clamping clamping) {
      list.add({message}, [=](Guess& guess) {
        (term == kd ? steps_of(guess).diffuse_clamping : steps_of(guess).specular_clamping) = clamping;
        guess.scene.shading.facing = guess.scene.shading.facing && facing;
      });
    };
    add("N.L is not clamped at 0, so a light behind a surface darkens it.", kd, Clamping::none);
    add("N.L goes through abs(), so a light behind a surface lights it.", kd, Clamping::absolute);
    add("The highlight's dot product is not clamped at 0, and pow() gives NaN for it.", ks, Clamping::none);
    add("The highlight's dot product is not clamped at 0, so its negative side shines too.", ks, Clamping::absolute);
  }
}

}  // namespace

void list_vector_mistakes(MistakeList& list) {
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_normal_space, add_normal_mapping, add_reflection, add_position_and_eye, add_wrong_vectors,
                         add_missing_clamp})
    add(list);
}

}  // namespace lambent
