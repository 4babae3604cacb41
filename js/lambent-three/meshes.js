// Writes a part as an inline mesh, in as few digits as leave the picture the same.

import { BACK_SIDE, faceNormal, minus, scaled } from "./common.js";

const significant = (x) => (Math.abs(x) < 1e-15 ? 0 : Number(x.toPrecision(7)));
const decimals = (count) => (x) => (Number.isFinite(x) ? Number(x.toFixed(count)) : 0);

// For each list of a mesh: what it holds of a vertex, and how that is rounded.
const LISTS = {
  positions: ["position", significant],
  normals: ["normal", decimals(5)],
  colors: ["color", decimals(5)],
  uvs: ["uv", decimals(6)],
};

const withNormals = (corners, normalOf) => corners.map((vertex) => ({ ...vertex, normal: normalOf(vertex) }));

/** Whether a triangle is shaded as it would be without normals. */
function isFlat(corners) {
  const own = faceNormal(corners);
  return Math.hypot(...own) === 0 || corners.every(({ normal }) => normal && Math.hypot(...minus(normal, own)) < 1e-4);
}

/** The part's triangles, wound so that Lambent shows the sides that three.js does, and lights them with the same normals. */
function orientedTriangles({ mesh, material, triangles, flips }, frame) {
  const isBack = material.side === BACK_SIDE;
  const wound = isBack !== flips ? triangles.map((corners) => [...corners].reverse()) : triangles;
  if (!triangles[0][0].normal) {
    // Flat normals come from derivatives on the screen, so under a mirroring camera they point away from it.
    return frame.isMirrored ? wound.map((corners) => withNormals(corners, () => scaled(faceNormal(corners), -1))) : wound;
  }
  const lit = isBack ? wound.map((corners) => withNormals(corners, ({ normal }) => scaled(normal, -1))) : wound;
  return !mesh.geometry.index && lit.every(isFlat) ? lit.map((corners) => withNormals(corners, () => undefined)) : lit;
}

/** Equal vertices are written once. */
function exportTriangles(triangles) {
  const names = Object.keys(LISTS).filter((name) => triangles[0][0][LISTS[name][0]]);
  const lists = Object.fromEntries(names.map((name) => [name, []]));
  const [byVertex, byNumbers] = [new Map(), new Map()];
  const add = (vertex) => {
    const entries = names.map((name) => vertex[LISTS[name][0]].map(LISTS[name][1]));
    const key = entries.join();
    if (!byNumbers.has(key)) {
      byNumbers.set(key, byNumbers.size);
      names.forEach((name, i) => lists[name].push(...entries[i]));
    }
    byVertex.set(vertex, byNumbers.get(key));
    return byNumbers.get(key);
  };
  return { triangles: triangles.flat().map((vertex) => byVertex.get(vertex) ?? add(vertex)), ...lists };
}

/** The keys of an object that give its shape and place. */
export function exportShape(part, frame) {
  const copies = part.matrices.map(({ elements }) => [{ matrix: elements }]);
  return {
    shape: "mesh",
    ...(copies.length > 1 ? { instances: copies } : { transform: copies[0] }),
    fix_winding: false,
    ...exportTriangles(orientedTriangles(part, frame)),
  };
}
