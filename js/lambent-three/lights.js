// Turns lights into Lambent's.

import { clamp, degrees, minus, plus, warningOf, warnOfEach, worldPosition } from "./common.js";

/** Undefined for a kind of light that Lambent lacks. */
function exportKind(light) {
  const position = worldPosition(light);
  const direction = light.target && minus(worldPosition(light.target), position);
  const point = { position, decay: light.decay, range: light.distance > 0 ? light.distance : undefined };
  if (light.isHemisphereLight) return { type: "hemisphere", ground: light.groundColor.toArray(), up: position };
  if (light.isSunLight) return { type: "directional", to_light: position };
  if (light.isDirectionalLight) return { type: "directional", direction };
  if (light.isPointLight) return { type: "point", ...point };
  if (!light.isSpotLight) return undefined;
  const outer = degrees(light.angle);
  return { type: "spot", ...point, direction, outer_angle: outer, inner_angle: outer * (1 - clamp(light.penumbra)) };
}

/** None, one or two lights: a shadow that is not fully dark is a light with shadows beside one without. */
function exportLight(light, hasShadowMaps, warn) {
  const kind = exportKind(light);
  const lacksDirection = (kind?.direction ?? kind?.to_light ?? kind?.up)?.every((value) => value === 0);
  warnOfEach(
    {
      "is left out": !kind,
      "is left out: its position gives it no direction": lacksDirection,
      "is left out: its intensity is negative": light.intensity < 0,
      "is drawn without its map": light.map,
      "is drawn without its iesMap": light.iesMap,
      "is drawn without its colorNode": light.colorNode,
      "is drawn as a SpotLight, though it is a ProjectorLight": light.isSpotLight && "aspect" in light,
    },
    warn,
  );
  if (!kind || lacksDirection || light.intensity < 0) return [];
  const whole = { name: light.name || undefined, ...kind, color: light.color.toArray(), intensity: light.intensity };
  if (light.isHemisphereLight) return [whole];
  const share = hasShadowMaps && light.castShadow ? clamp(light.shadow.intensity ?? 1) : 0;
  if (share === 0 || share === 1) return [{ ...whole, shadows: share === 1 }];
  return [
    { ...whole, intensity: light.intensity * share, shadows: true },
    { ...whole, name: undefined, intensity: light.intensity * (1 - share), shadows: false },
  ];
}

/** The scene's `ambient` and `lights`. */
export function exportLights(lights, { renderer }, warn) {
  const ambient = lights
    .filter((light) => light.isAmbientLight)
    .reduce((sum, light) => plus(sum, light.color.toArray(), light.intensity), [0, 0, 0]);
  if (Math.min(...ambient) < 0) warn("AmbientLight is drawn without its negative intensity");
  return {
    ambient: ambient.map((value) => Math.max(value, 0)),
    lights: lights
      .filter((light) => !light.isAmbientLight)
      .flatMap((light) => exportLight(light, renderer.shadowMap.enabled, warningOf(light, warn))),
  };
}
