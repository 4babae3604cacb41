// Lambent blends see-through surfaces from back to front at each pixel. three.js sorts whole meshes, and blends their
// triangles as they come. To tell whether that is the same, this draws their depths in the order of three.js.

import { BACK_SIDE, clamp, cross, dot, DOUBLE_SIDE, FRONT_SIDE, scaled, transformed, warningOf } from "./common.js";
import { boundingSphereOf } from "./parts.js";

const STRAY_PIXELS = 3;

/** Calls `visit(pixel, depth)` inside a triangle in clip space, which may reach behind the eye (Olano and Greer, 1997). */
function rasterize(corners, sign, { width, height }, visit) {
  const [a, b, c] = corners.map(([x, y, , w]) => [x, y, w]);
  const determinant = dot(a, cross(b, c));
  if (!(determinant * sign > 0) || corners.every((corner) => corner[3] <= 0)) return;
  const edges = [cross(b, c), cross(c, a), cross(a, b)].map((edge) => scaled(edge, 1 / determinant));
  const depths = corners.map((corner) => corner[2]);
  const span = (axis, size) => {
    if (corners.some((corner) => corner[3] <= 0)) return [0, size];
    const places = corners.map((corner) => clamp((corner[axis] / corner[3] + 1) / 2) * size);
    return [Math.floor(Math.min(...places)), Math.ceil(Math.max(...places))];
  };
  const [[left, right], [bottom, top]] = [span(0, width), span(1, height)];
  for (let y = bottom; y < top; ++y) {
    for (let x = left; x < right; ++x) {
      const center = [(2 * x + 1) / width - 1, (2 * y + 1) / height - 1, 1];
      const weights = [dot(edges[0], center), dot(edges[1], center), dot(edges[2], center)];
      if (Math.min(...weights) > 1e-12) visit(y * width + x, dot(weights, depths));
    }
  }
}

/** Calls `visit(pixel, depth)` for each fragment of a part, in the order in which they are blended. */
function drawPart({ mesh, material, triangles, matrices }, frame, visit) {
  const front = Math.sign(mesh.matrixWorld.determinant());
  const passes = {
    [FRONT_SIDE]: [[front]],
    [BACK_SIDE]: [[-front]],
    [DOUBLE_SIDE]: material.forceSinglePass ? [[1, -1]] : [[-front], [front]],
  };
  for (const signs of passes[material.side]) {
    for (const matrix of matrices) {
      const toClip = frame.viewProjection.clone().multiply(matrix);
      for (const triangle of triangles) {
        const corners = triangle.map(({ position }) => transformed(toClip, position));
        for (const sign of signs) rasterize(corners, sign, frame, visit);
      }
    }
  }
}

/** `isSeeThrough(material)` is false for one that is called transparent and hides all the same. */
export function warnOfDrawOrder(parts, isSeeThrough, frame, warn) {
  const away = frame.camera.reversedDepth ? -1 : 1;
  const depthOf = ({ mesh }) =>
    away * transformed(frame.viewProjection, boundingSphereOf(mesh)?.center.toArray() ?? [0, 0, 0])[2];
  const blended = parts.filter((part) => part.material.transparent && !part.isCulled);
  if (blended.length === 0) return;
  if (frame.renderer.sortObjects) {
    blended.sort(
      (a, b) =>
        a.groupOrder - b.groupOrder ||
        a.mesh.renderOrder - b.mesh.renderOrder ||
        depthOf(b) - depthOf(a) ||
        a.mesh.id - b.mesh.id,
    );
  }
  const nearest = new Float64Array(frame.width * frame.height).fill(Infinity);
  for (const part of blended) {
    const needsOrder = isSeeThrough(part.material) || !part.material.depthWrite;
    let late = 0;
    drawPart(part, frame, (pixel, depth) => {
      if (Math.abs(depth) > 1) return;
      if (away * depth > nearest[pixel] - 1e-12) ++late;
      else if (needsOrder) nearest[pixel] = away * depth;
    });
    if (late > STRAY_PIXELS) {
      warningOf(
        part.mesh,
        warn,
      )("is transparent, and three.js does not blend it back to front: see its renderOrder and depthWrite");
    }
  }
}
