#include "diagnose/mistakes/mistake_list.h"

namespace lambent {
namespace {

void add_pixel_offset(MistakeList& list) {
  list.common("pixel-offset", "Sample at (x + 0.5, y + 0.5), and map clip space to 0..width, not 0..width - 1.");
  const Fitting fitting{{{-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}}, {0.5, 0.5}};
  list.fit(fitting, [](Guess& guess, const FormValues& value) {
    const Vec2 offset{value[0], value[1]};
    guess.scene.image.pixel_center += offset;
    return Cause{
        .message = fmt::format("Each pixel is sampled {} {} and {} {} from where it should be.", std::abs(offset.x),
                               offset.x < 0 ? "left" : "right", std::abs(offset.y), offset.y < 0 ? "up" : "down"),
        .value = {offset.x, offset.y}};
  });
}

/// The full angle, in degrees, whose half has this tangent.
double fov_of_tangent(double tangent) { return 2 * glm::degrees(std::atan(std::abs(tangent))); }

/// Magnifies the picture about its middle. `why` ends the message.
Cause zoom_by(Guess& guess, double zoom, std::string_view why) {
  guess.lens.zoom *= zoom;
  const View view = view_of(guess.scene.camera, aspect_of(guess.scene.image));
  if (view.parallel) {
    const double height = 2 * glm::length(view.origin.per_y);
    return {.message = fmt::format("The view is {:.3g} units high, not {:.3g}{}.", height / zoom, height, why),
            .value = {height / zoom},
            .sets = {fmt::format("camera.height={:.6g}", height / zoom)}};
  }
  const double right = fov_of_tangent(glm::length(view.direction.per_y));
  const double fov = fov_of_tangent(glm::length(view.direction.per_y) / zoom);
  return {.message = fmt::format("The vertical field of view is {:.1f} degrees, not {:.1f}{}.", fov, right, why),
          .value = {fov},
          .sets = {fmt::format("camera.fov_y={:.6g}", fov), "camera.fov_x=null"}};
}

void add_fov_axis(MistakeList& list) {
  list.common("fov-axis", "glm::perspective takes the vertical angle: tan(fov_x / 2) = aspect * tan(fov_y / 2).");
  const double aspect = aspect_of(list.scene.image);
  if (view_of(list.scene.camera, aspect).parallel) return;
  const auto* camera = std::get_if<LookAtCamera>(&list.scene.camera);
  if (camera == nullptr || std::get<Perspective>(camera->lens).axis == ScreenAxis::y)
    list.add([=](Guess& guess) { return zoom_by(guess, aspect, ": the vertical angle is taken as the horizontal"); });
  if (camera == nullptr || std::get<Perspective>(camera->lens).axis == ScreenAxis::x)
    list.add([=](Guess& guess) { return zoom_by(guess, 1 / aspect, ": the horizontal angle is taken for it"); });
}

/// Fits a factor that stretches a picture of so many pixels, from the powers of e up to `most_tenths` / 10.
void fit_stretch(MistakeList& list, int pixels, int most_tenths, const std::function<Cause(Guess&, double)>& stretch) {
  Fitting fitting{{}, {3.0 / pixels}, true};
  for (int tenths = -most_tenths; tenths <= most_tenths; ++tenths) fitting.starts.push_back({tenths / 10.0});
  list.fit(fitting, [=](Guess& guess, const FormValues& value) {
    return stretch(guess, std::exp(std::clamp(value[0], -6.0, 6.0)));
  });
}

void add_fov(MistakeList& list) {
  constexpr std::string_view fix =
      "glm::perspective(glm::radians(fov_y), ...). By hand, x and y are divided by tan(fov_y / 2), in radians.";
  list.rare("fov", fix);
  if (const View view = view_of(list.scene.camera, aspect_of(list.scene.image)); !view.parallel) {
    const auto* camera = std::get_if<LookAtCamera>(&list.scene.camera);
    const double fov =
        camera != nullptr ? std::get<Perspective>(camera->lens).fov : fov_of_tangent(glm::length(view.direction.per_y));
    const double half = glm::radians(fov) / 2;
    const auto add = [&](double tangent, std::string_view how) {
      const std::string why = fmt::format(", which is what {:.4g} gives if it {}", fov, how);
      list.add([=](Guess& guess) { return zoom_by(guess, std::tan(half) / tangent, why); });
    };
    add(std::tan(fov / 2), "is taken as radians");
    add(std::tan(glm::radians(half)), "is turned into radians twice");
    add(std::tan(2 * half), "is not halved before tan()");
    add(std::tan(half / 2), "is halved twice");
    add(1 / std::tan(half), "multiplies x and y by tan(fov / 2) in place of dividing them");
    add(half, "is used without tan()");
  }

  list.values("fov", fix);
  fit_stretch(list, list.scene.image.height, 20, [](Guess& guess, double zoom) { return zoom_by(guess, zoom, ""); });
}

void add_aspect(MistakeList& list) {
  const double right = aspect_of(list.scene.image);
  const auto set_aspect = [right](Guess& guess, double aspect, std::string_view why) {
    guess.lens.zoom.x *= right / aspect;
    return Cause{.message = fmt::format("The projection's aspect ratio is {:.3g}, not {:.3g}.{}", aspect, right, why),
                 .value = {aspect}};
  };
  constexpr std::string_view fix = "aspect = float(width) / float(height), and only x is divided by it.";
  list.rare("aspect", fix);
  for (const double aspect : {1.0, 1 / right, 4.0 / 3, 16.0 / 9, 2.0}) {
    std::string why = aspect == std::floor(right) ? " That is what a division of integers gives." : "";
    if (aspect == 1 / right) why += " That is height / width.";
    if (aspect != right) list.add([=](Guess& guess) { return set_aspect(guess, aspect, why); });
  }
  list.add({"The aspect ratio is applied to y, or not at all: the picture is squashed from top to bottom."},
           [right](Guess& guess) { guess.lens.zoom.y /= right; });

  list.values("aspect", fix);
  fit_stretch(list, list.scene.image.width, 8,
              [=](Guess& guess, double factor) { return set_aspect(guess, right * factor, ""); });
}

/// Moves the camera by a rigid motion of the world.
void move_camera(Camera& camera, const Mat4& motion) {
  if (auto* matrices = std::get_if<MatrixCamera>(&camera)) {
    matrices->view = matrices->view * glm::inverse(motion);
  } else {
    camera = transformed(std::get<LookAtCamera>(camera), motion);
  }
}

Sets pose_sets(const Camera& camera) {
  if (const auto* matrices = std::get_if<MatrixCamera>(&camera))
    return {fmt::format("camera.view=[{:.7g}]", fmt::join(std::span{&matrices->view[0].x, 16}, ","))};
  const auto& look_at = std::get<LookAtCamera>(camera);
  return {"camera.position=" + vector_text(look_at.position, 7), "camera.look_at=" + vector_text(look_at.look_at, 7),
          "camera.up=" + vector_text(look_at.up, 7), "camera.orbit=null"};
}

void add_view_matrix(MistakeList& list) {
  list.rare("view-matrix",
            "view = glm::lookAt(eye, target, up): subtract the eye, then rotate by the rows right, up and -forward.");
  const Mat4 frame = camera_to_world(list.scene.camera);
  const Mat4 turn{Mat3{frame}};
  const Vec3 eye = frame[3];
  const Mat4 unturned = scaling({glm::determinant(turn) < 0 ? -1 : 1, 1, 1});
  const auto add = [&](const Mat4& wrong_frame, const char* message) {
    list.add([motion = wrong_frame * glm::inverse(frame), message](Guess& guess) {
      move_camera(guess.scene.camera, motion);
      return Cause{.message = message, .sets = pose_sets(guess.scene.camera)};
    });
  };
  add(glm::inverse(frame), "The view matrix is the camera's own transform, not its inverse.");
  add(translation(eye) * glm::transpose(turn), "The rotation in the view matrix is transposed.");
  add(glm::transpose(turn) * translation(eye * Mat3{turn}),
      "The rotation in the view matrix is transposed, and its translation is not.");
  add(turn * translation(eye), "The view matrix rotates first and then subtracts the eye.");
  add(translation(-eye) * turn, "The view matrix adds the eye in place of subtracting it.");
  add(translation(eye) * unturned, "The view matrix has no rotation.");
  add(unturned, "The view matrix is the identity.");
}

/// Says how a camera differs from one with the frame `before`. `unit` is the length of a pixel.
Cause describe_pose(const Camera& camera, const Mat4& before, double unit, std::string aim) {
  const Mat4 after = camera_to_world(camera);
  const Mat3 turn = glm::transpose(Mat3{before}) * Mat3{after};
  const double degrees = degrees_of_cosine((turn[0].x + turn[1].y + turn[2].z - 1) / 2);
  if (aim.empty()) aim = fmt::format("turned by {:.2g} degrees", degrees);
  const double length = glm::distance(after[3], before[3]);
  const std::string place = length == 0 || length < unit / 100 ? "in the right place"
                                                               : fmt::format("at {}, {:.2g} from the scene's position",
                                                                             fitted_text(after[3], length), length);
  return {fmt::format("The camera is {}, and {}.", place, aim), "", numbers_in(after[3]), false, pose_sets(camera)};
}

void add_camera_pose(MistakeList& list) {
  list.values("camera-pose", "Hold the arguments of your lookAt() against the scene's camera.");
  const double unit = list.evidence.pixel_length;
  const double angle = unit / list.evidence.typical_depth;
  const auto add_rigid = [&](const FormValues& step, double pivot_depth, const char* aim) {
    list.fit({.step = step, .moves_edges = true}, [=](Guess& guess, const FormValues& value) {
      const Mat4 frame = camera_to_world(guess.scene.camera);
      const Mat4 pivot = frame * translation({0, 0, -pivot_depth});
      move_camera(guess.scene.camera,
                  pivot * translation(triple_at(value, 0)) * turn_by(triple_at(value, 3)) * glm::inverse(pivot));
      return describe_pose(guess.scene.camera, frame, unit, aim);
    });
  };
  add_rigid({unit, unit, 3 * unit}, 0, "looks the same way");
  add_rigid({0, 0, 0, angle, angle, 3 * angle}, 0, "");
  // With both free, it turns about the middle of the scene, which tells a turn from a shift much better.
  add_rigid({unit, unit, 3 * unit, 4 * angle, 4 * angle, 3 * angle}, list.evidence.typical_depth, "");
  if (!std::holds_alternative<LookAtCamera>(list.scene.camera)) return;
  list.fit({.step = {3 * unit, 3 * unit, 3 * unit}, .moves_edges = true}, [=](Guess& guess, const FormValues& value) {
    const Mat4 frame = camera_to_world(guess.scene.camera);
    std::get<LookAtCamera>(guess.scene.camera).position += triple_at(value, 0);
    return describe_pose(guess.scene.camera, frame, unit, "looks at the same point");
  });
}

/// The depth that best splits the wrong pixels from the right ones, with the wrong ones nearer or farther.
std::optional<double> splitting_depth(const Evidence& evidence, bool wrong_are_nearer) {
  const PixelMask wrong = wrong_pixels_of(evidence.comparison);
  const float sign = wrong_are_nearer ? 1 : -1;
  std::vector<std::pair<float, bool>> pixels;
  const std::size_t stride = wrong.size() / 400'000 * 2 + 1;
  for (std::size_t i = 0; i < wrong.size(); i += stride) {
    if (evidence.facts[i].object >= 0 && counts(evidence.criteria.mask, i))
      pixels.emplace_back(sign * evidence.facts[i].depth, wrong[i]);
  }
  std::ranges::sort(pixels);
  std::optional<double> best;
  for (std::ptrdiff_t lead = 0, best_lead = 0, i = 0; i + 1 < std::ssize(pixels); ++i) {
    const auto at = pixels.begin() + i;
    lead += at->second ? 1 : -1;
    if (lead <= best_lead) continue;
    best_lead = lead;
    best = sign * (at->first + std::next(at)->first) / 2;
  }
  return best;
}

void add_clipping(MistakeList& list) {
  list.rare("clipping", "Check near and far, and the depth range: -1..1 in OpenGL, 0..1 elsewhere.");
  for (const std::string plane : {"near", "far"}) {
    const std::optional<double> split = splitting_depth(list.evidence, plane == "near");
    if (!split) continue;
    const std::string message =
        fmt::format("The {} plane is at a depth of {:.3g}, and cuts into the scene.", plane, *split);
    list.add({message, plane, {*split}, false, {fmt::format("camera.{}={:.7g}", plane, *split)}},
             [=](Guess& guess) { (plane == "near" ? guess.lens.near : guess.lens.far) = split; });
  }
}

}  // namespace

void list_camera_mistakes(MistakeList& list) {
  list.stage = PipelineStage::camera;
  for (const auto add :
       {add_pixel_offset, add_fov_axis, add_fov, add_aspect, add_view_matrix, add_camera_pose, add_clipping})
    add(list);
}

}  // namespace lambent
