// Finds what three.js draws into its shadow maps, and names where traced shadows will differ.

import {
  BACK_SIDE,
  dot,
  DOUBLE_SIDE,
  faceNormal,
  FRONT_SIDE,
  minus,
  plus,
  transformed,
  warningOf,
  warnOfEach,
  warnOfHooks,
  worldPosition,
} from "./common.js";

const VSM_SHADOW_MAP = 3;

/** Whether each edge of the parts' triangles is met by one that runs the other way. */
function isClosed(parts) {
  const balance = new Map();
  for (const corners of parts.flatMap((part) => part.triangles)) {
    const keys = corners.map(({ position }) => position.map((x) => Math.round(x * 1e5)).join());
    keys.forEach((from, i) => {
      const to = keys[(i + 1) % 3];
      const edge = from < to ? `${from} ${to}` : `${to} ${from}`;
      if (from !== to) balance.set(edge, (balance.get(edge) ?? 0) + (from < to ? 1 : -1));
    });
  }
  return ![...balance.values()].some(Boolean);
}

/** The sides that the part's triangles turn to the lights. */
function litSides({ triangles, matrices }, lights) {
  const sides = new Set();
  for (const light of lights) {
    const w = light.isPointLight || light.isSpotLight ? 1 : 0;
    const source = light.isDirectionalLight ? minus(worldPosition(light), worldPosition(light.target)) : worldPosition(light);
    for (const matrix of matrices) {
      const local = transformed(matrix.clone().invert(), source, w);
      for (const corners of triangles) {
        const height = dot(faceNormal(corners), plus(local, corners[0].position, -w));
        if (height) sides.add(height > 0 ? FRONT_SIDE : BACK_SIDE);
      }
    }
  }
  return sides;
}

function reachesOutOf({ shadow: { camera } }, { triangles, matrices }) {
  return matrices.some((matrix) => {
    const toClip = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).multiply(matrix);
    return triangles.some((corners) =>
      corners.some(({ position }) => transformed(toClip, position).some((x) => Math.abs(x) > 1.0001)),
    );
  });
}

/** The set of the parts that cast shadows. `lights` are those that have shadow maps. */
export function findCasters(parts, lights, { renderer }, warn) {
  if (lights.length === 0) return new Set();
  warn("shadows are traced; a light's shadow.mapSize, radius, bias, normalBias and camera may need a wider --shadow-slack");
  const isVsm = renderer.shadowMap.type === VSM_SHADOW_MAP;
  const isFrozen = !renderer.shadowMap.autoUpdate || lights.some((light) => !light.shadow.autoUpdate);
  if (isFrozen) warn("shadows are those of this frame, though a shadow map's autoUpdate is off");

  const byMesh = new Map();
  for (const part of parts) {
    if (!byMesh.has(part.mesh)) byMesh.set(part.mesh, []);
    byMesh.get(part.mesh).push(part);
  }
  const casters = [...byMesh]
    .filter(([mesh]) => mesh.castShadow || (isVsm && mesh.receiveShadow))
    .flatMap(([mesh, own]) => {
      const warnOfThis = warningOf(mesh, warn);
      const isOpen = !isClosed(own);
      warnOfHooks(mesh, ["onBeforeShadow"], warnOfThis);
      return own.filter((part) => {
        // Only one side is drawn into the map: by default the one that the camera does not see.
        const { side, shadowSide } = part.material;
        const drawn = shadowSide ?? (isVsm || side === DOUBLE_SIDE ? side : FRONT_SIDE + BACK_SIDE - side);
        const sides = isOpen && drawn !== DOUBLE_SIDE ? litSides(part, lights) : new Set([drawn]);
        warnOfEach(
          {
            "is open and casts a shadow with both sides; set its material's shadowSide to DoubleSide": sides.size > 1,
            "casts a shadow without its customDepthMaterial": mesh.customDepthMaterial,
            "casts a shadow without its customDistanceMaterial": mesh.customDistanceMaterial,
            "casts all of its shadow, though it reaches out of a light's shadow.camera":
              sides.has(drawn) && lights.some((light) => light.isDirectionalLight && reachesOutOf(light, part)),
          },
          warnOfThis,
        );
        return sides.has(drawn);
      });
    });
  return new Set(casters);
}
