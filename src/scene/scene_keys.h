#pragma once

#include "scene/orbit.h"
#include "scene/scene.h"
#include "scene/table.h"

namespace lambent {

// The table of keys for the plain values of a scene. Each list is bound to the members of its argument.

/// Without the maps, and with those of its `Pbr` only if it is GGX. The first rows are those of `Coefficient`, in its
/// order.
Keys keys_of(Material& material);

/// Those of the map for one `Coefficient`.
Keys keys_of(Sampler& sampler, std::size_t kind);

/// Those that its type has, but for `type` itself.
Keys keys_of(Light& light);

/// Those that its lens has. The first two are the position and the point looked at, for which an orbit may stand.
Keys keys_of(LookAtCamera& camera);

/// Those that its form has.
Keys keys_of(Fog& fog);

Keys keys_of(Pbr& pbr);
Keys keys_of(Skybox& skybox);
Keys keys_of(Ground& ground);
Keys keys_of(Orbit& orbit);
Keys keys_of(ImageSettings& image);
Keys keys_of(ShadingSettings& shading);
Keys keys_of(AmbientOcclusion& occlusion);

/// Those that every shape has.
Keys keys_of(Object& object);

/// Those at the top level of a scene file.
Keys keys_of(Scene& scene);

/// A step of a transform has one of these, so all rows share the field `numbers`.
Keys transform_step_keys(Vec3& numbers);

/// Those of the step `rotate`.
Keys rotation_keys(Vec3& axis, double& angle);

/// Those whose values are continuous, so that they can be tuned and fitted.
inline Keys parameters_among(Keys keys) {
  std::erase_if(keys, [](const Key& key) { return !key.stale; });
  return keys;
}

Keys parameters_of(auto& owner) { return parameters_among(keys_of(owner)); }

}  // namespace lambent
