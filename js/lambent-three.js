// Turns a live three.js scene into a Lambent scene. It needs the folder lambent-three/ beside it. Nothing here imports
// three.js, so it works with any copy of that.

import { warningOf } from "./lambent-three/common.js";
import { warnOfDrawOrder } from "./lambent-three/draw-order.js";
import { exportCamera, exportOutput, frameOf } from "./lambent-three/frame.js";
import { exportLights } from "./lambent-three/lights.js";
import { exportMaterial } from "./lambent-three/materials.js";
import { exportShape } from "./lambent-three/meshes.js";
import { findPartsAndLights } from "./lambent-three/parts.js";
import { findCasters } from "./lambent-three/shadows.js";
import { exportBackground, exportEnvironment } from "./lambent-three/surroundings.js";

// In pixels. It covers the steps and the blur of a shadow map whose texels are about as large as pixels.
const SHADOW_SLACK = 3;

// A canvas rounds each layer, its alpha and their blend to 8 bits.
const BLENDING_TOLERANCE = 2 / 255;

// In characters.
const LARGE_FILE = 50e6;

/** A Map from each material to its `name` and `values` in the scene file. */
function exportMaterials(materials, frame, warn) {
  const taken = new Set(["description"]);
  return new Map(
    materials.map((material) => {
      let name = material.name.replaceAll(/[^\w-]/g, "_") || "material";
      while (taken.has(name)) name += `_${taken.size - 1}`;
      taken.add(name);
      return [material, { name, values: exportMaterial(material, frame, warningOf(material, warn)) }];
    }),
  );
}

const isSeeThrough = (values) => values.alpha_cutoff === undefined && (values.opacity < 1 || Boolean(values.opacity_map));

/** One object, or two if the part is see-through and casts a shadow: that of a shadow map is fully dark. */
function exportObjects(part, { name, values }, casts, frame) {
  const shape = exportShape(part, frame);
  const needsTwin = casts && (isSeeThrough(values) || values.transmission > 0);
  const object = {
    name: part.mesh.name || undefined,
    material: name,
    visible: part.isCulled ? false : undefined,
    casts_shadows: casts && !needsTwin,
    receives_shadows: part.mesh.receiveShadow,
    ...shape,
  };
  const solid =
    part.material.alphaTest > 0 ? { opacity_map: values.opacity_map, alpha_cutoff: Math.min(part.material.alphaTest, 1) } : {};
  return needsTwin ? [object, { material: solid, visible: false, ...shape }] : [object];
}

/**
 * The text of a Lambent scene file that shows what `renderer.render(scene, camera)` has just drawn to its canvas.
 * `onWarning` is called once with each thing that the file cannot carry. Throws for a three.js that is too old.
 */
export function exportScene(scene, camera, renderer, onWarning = (text) => console.warn(`Lambent: ${text}`)) {
  const warnings = new Set();
  const warn = (text) => void warnings.add(text);
  const frame = frameOf(scene, camera, renderer);
  const { parts, lights } = findPartsAndLights(frame, warn);
  const materials = [...new Set(parts.map((part) => part.material))];
  const exported = exportMaterials(materials, frame, warn);
  warnOfDrawOrder(parts, (material) => isSeeThrough(exported.get(material).values), frame, warn);

  const withShadows = lights.filter((light) => renderer.shadowMap.enabled && light.castShadow && light.shadow);
  const casters = findCasters(parts, withShadows, frame, warn);
  const { ambient, lights: lamps } = exportLights(lights, frame, warn);
  const { image, fog } = exportOutput(frame, materials, warn);
  const text = JSON.stringify({
    version: 1,
    convention: "three.js",
    image: { ...image, ...exportBackground(frame, warn) },
    shading: {
      ...(withShadows.length > 0 && { shadows: true, shadow_slack: SHADOW_SLACK }),
      tolerance: [...exported.values()].some(({ values }) => isSeeThrough(values)) ? BLENDING_TOLERANCE : undefined,
    },
    camera: exportCamera(frame, warn),
    ambient,
    fog,
    lights: [...lamps, ...exportEnvironment(materials, frame, warn)],
    materials: Object.fromEntries([...exported.values()].map(({ name, values }) => [name, values])),
    objects: parts.flatMap((part) => exportObjects(part, exported.get(part.material), casters.has(part), frame)),
  });
  if (text.length > LARGE_FILE) warn("the file is large; if textures fill it, name their images in userData.file");
  for (const warning of warnings) onWarning(warning);
  return text;
}
