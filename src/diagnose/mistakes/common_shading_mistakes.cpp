#include "diagnose/mistakes/mistake_list.h"

// The conventions in which shaders differ, and the slips that most first ones have.
namespace lambent {
namespace {

void add_conventions(MistakeList& list) {
  list.common("specular-model", "Blinn is dot(N, normalize(L + V)); Phong is dot(reflect(-L, N), V).");
  const auto add = [&](SpecularModel model, const char* message) {
    list.add({message, std::string{word_for(model)}}, [model](Guess& guess) {
      const bool is_mixed = has_ggx(guess.scene);  // the scene's model would then turn a model's GGX materials too
      if (!is_mixed) guess.scene.shading.specular_model = model;
      for (Material& material : guess.scene.materials) {
        if (!is_ggx(material) && (is_mixed || material.specular_model)) material.specular_model = model;
      }
    });
  };
  add(SpecularModel::blinn, "Highlights are Blinn's N.H, not Phong's R.V.");
  add(SpecularModel::phong, "Highlights are Phong's R.V, not Blinn's N.H.");

  list.common("shininess",
              "Pass the exponent to pow() unchanged. A Blinn exponent is often written as 4 times a Phong one, and "
              "some loaders rescale Ns.");
  list.fit({{{-5}, {-2}, {-0.5}, {0.5}, {2}, {5}}, {1}}, [](Guess& guess, const FormValues& value) {
    const double factor = to_digits(std::exp2(value[0]), 3);
    for (Material& material : guess.scene.materials) material.shininess *= factor;
    return Cause{fmt::format("Every shininess is {} times the scene's.", factor), "", {factor}, is_about_one(factor)};
  });

  list.common("frequency",
              "For per-pixel lighting, pass position and normal to the fragment shader, without the qualifier flat.");
  constexpr std::array phrases{"at each pixel", "at each vertex, and interpolated", "with each triangle's own normal",
                               "once a triangle, at its first vertex", "once a triangle, at its last vertex"};
  for (std::size_t i = 0; i < phrases.size(); ++i) {
    list.add({fmt::format("Lighting is computed {}.", phrases.at(i)), std::string{frequency_words.at(i)}},
             [i](Guess& guess) {
               guess.scene.shading.frequency = static_cast<Frequency>(i);
               for (Object& object : guess.scene.objects) object.frequency = static_cast<Frequency>(i);
             });
  }

  list.common("viewer", "V = normalize(eye - P). In fixed OpenGL, GL_LIGHT_MODEL_LOCAL_VIEWER chooses.");
  const bool infinite = !has_infinite_viewer(list.scene.shading, view_of(list.scene.camera, 1));
  list.add({infinite ? "V is the camera's axis everywhere, not the direction from each point to the eye."
                     : "V points from each point to the eye, where the scene has the camera's axis."},
           [infinite](Guess& guess) { guess.scene.shading.viewer = infinite ? Viewer::infinite : Viewer::local; });
}

void add_other_shadows(MistakeList& list) {
  list.common("shadows", "If your rasterizer draws no shadows, give the scene a \"convention\", which turns them off.")
      .stage = PipelineStage::shadows;
  const bool on = !list.scene.shading.shadows;
  const char* const message = on ? "The image has shadows, and the scene has them off." : "The image has no shadows.";
  list.add({message}, [on](Guess& guess) { guess.scene.shading.shadows = on; });
  const std::vector<std::size_t> casting = lights_to_try(list.scene, Factor::shadow);
  if (casting.size() == 1) return;
  for (const std::size_t i : casting) {
    const std::string label = label_of(list.scene.lights[i], i);
    list.add({fmt::format("Light {} casts no shadows.", label), label},
             [i](Guess& guess) { guess.scene.lights[i].shadows = false; });
  }
}

void add_missing_parts(MistakeList& list) {
  list.common("missing-term",
              "The colour is emissive + ambient + diffuse + specular. Check the sum, and that the uniforms are set.")
      .repeats = true;
  for (const Coefficient term : all_terms) {
    const std::string word{coefficient_keys[term].value};
    list.add({fmt::format("The {} term is missing.", word), word},
             [term](Material& material) { material.colors[term] = Color{0}; });
  }

  list.common("missing-light",
              "Check the bounds of the loop over lights, that it adds with +=, and that the light's uniforms are set.")
      .repeats = true;
  const std::vector<Light>& lights = list.scene.lights;
  const auto add = [&](const std::string& message, std::size_t first, std::size_t end) {
    list.add({message, label_of(lights[first], first)}, [first, end](Guess& guess) {
      for (std::size_t i = first; i < end; ++i) guess.scene.lights[i].intensity = 0;
    });
  };
  for (std::size_t i = 0; i < lights.size(); ++i)
    add(fmt::format("Light {} is missing.", label_of(lights[i], i)), i, i + 1);
  if (lights.size() > 2) add("Only the last light counts.", 0, lights.size() - 1);
  for (const std::size_t kept : {1U, 8U}) {  // one light, or the eight of a fixed pipeline
    if (lights.size() > kept + 1)
      add(fmt::format("All lights after the first {} are missing.", kept), kept, lights.size());
  }
}

/// L becomes -L: a homogeneous position and its negative are the same place.
void reverse_light(Guess& guess, std::size_t index) {
  Light& light = guess.scene.lights[index];
  light.direction = -light.direction;
  if (light.type == LightType::directional) return;
  light.shadows = false;
  guess.lighting_changes.emplace_back([index](Lighting& lighting) {
    lighting.lights[index].position *= -1;
    lighting.lights[index].w *= -1;
  });
}

void add_light_reversed(MistakeList& list) {
  list.common("light-reversed",
              "L = normalize(light_position - P), or the negative of the way a directional light travels.");
  const std::vector<Light>& lights = list.scene.lights;
  const auto add = [&](std::string_view which, const std::string& subject, const std::vector<std::size_t>& indices) {
    list.add({fmt::format("L points away from {}, not towards it.", which), subject}, [indices](Guess& guess) {
      for (const std::size_t i : indices) reverse_light(guess, i);
    });
  };
  std::vector<std::size_t> all;
  std::array<std::vector<std::size_t>, 2> by_kind;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    add("light " + label_of(lights[i], i), label_of(lights[i], i), {i});
    all.push_back(i);
    by_kind.at(lights[i].type == LightType::directional ? 0 : 1).push_back(i);
  }
  if (all.size() > 1) add("each light", "all", all);
  if (by_kind[0].size() > 1 && by_kind[0] != all) add("each directional light", "directional", by_kind[0]);
  if (by_kind[1].size() > 1 && by_kind[1] != all) add("each point or spot light", "positional", by_kind[1]);
}

void add_usual_slips(MistakeList& list) {
  list.common("diffuse-over-pi", "The classic equation has no 1 / pi. Leave it out, or multiply the lights by pi.");
  list.add({"The diffuse term is divided by pi."}, [](Guess& guess) {
    for (Light& light : guess.scene.lights) light.color /= pi;
  });

  list.common("missing-facing", "Add the specular term only where dot(N, L) > 0.");
  list.add({"A light behind a surface still makes a highlight on it."},
           [](Guess& guess) { guess.scene.shading.facing = false; });

  list.common("normal-matrix", "Transform normals by transpose(inverse(mat3(model))).");
  add_normal_rule(list, "go through the model matrix, not its inverse transpose",
                  [](const Mat4& model) { return Mat4{Mat3{model}}; });

  list.common("unnormalized-normals", "Write N = normalize(normal) in the fragment shader.");
  for (const bool at_vertices : {true, false}) {
    const char* const when = at_vertices ? "again" : "after their transform, nor";
    list.add({fmt::format("Normals are not normalized {} after interpolation.", when)}, [=](Varyings& varyings) {
      varyings.normals_unit_at_pixels = false;
      varyings.normals_unit_at_vertices = at_vertices;
    });
  }
}

}  // namespace

void list_common_shading_mistakes(MistakeList& list) {
  list.stage = PipelineStage::lighting;
  for (const auto add : {add_conventions, add_other_shadows, add_missing_parts, add_light_reversed, add_usual_slips})
    add(list);
}

}  // namespace lambent
