// Finds what a frame draws. A part is the triangles of one mesh that have one material:
// { mesh, material, triangles, matrices, flips, groupOrder }. A triangle is three vertices, and each matrix places one copy.
// `flips` says that the copies' winding on the screen is the opposite of what three.js reckons with.

import { range, transformed, warningOf, warnOfEach, warnOfHooks } from "./common.js";
import { entryOf, verticesOf } from "./vertices.js";

function instancesOf(mesh) {
  const targets = mesh.morphTargetInfluences?.length ?? mesh.geometry.morphAttributes.position?.length;
  return range(Math.min(mesh.count, mesh.instanceMatrix.count)).map((i) => {
    const pose = { morphTargetInfluences: Array(targets ?? 0) };
    if (mesh.morphTexture) mesh.getMorphAt(i, pose);
    return {
      local: mesh.matrixWorld.clone().fromArray(mesh.instanceMatrix.array, 16 * i),
      color: mesh.instanceColor ? entryOf(mesh.instanceColor, i, 3) : undefined,
      influences: mesh.morphTexture ? pose.morphTargetInfluences : undefined,
    };
  });
}

/** BatchedMesh has no public list of its instances, nor a way to ask whether they have colours. */
function membersOf(mesh, warn) {
  const colors = mesh._colorsTexture?.image.data;
  if (!mesh._instanceInfo) warn("is left out");
  return (mesh._instanceInfo ?? []).flatMap(({ active, visible, geometryIndex }, i) => {
    if (!active || !visible) return [];
    if (colors?.[4 * i + 3] < 1) warn("is drawn without the alpha of its instances' colours");
    const local = mesh.getMatrixAt(i, mesh.matrixWorld.clone());
    return { local, color: colors && [...colors.subarray(4 * i, 4 * i + 3)], span: mesh.getGeometryRangeAt(geometryIndex) };
  });
}

/** The copies of a mesh, in lists whose members differ only in their matrices. */
function copiesOf(mesh, warn) {
  const copies = mesh.isBatchedMesh ? membersOf(mesh, warn) : mesh.isInstancedMesh ? instancesOf(mesh) : [{}];
  const lists = new Map();
  for (const { local, ...looks } of copies) {
    const matrix = local ? mesh.matrixWorld.clone().multiply(local) : mesh.matrixWorld;
    if (!matrix.determinant()) {
      if (matrix.getMaxScaleOnAxis() !== 0) warn("is left out: its scale flattens it, or is not a number");
      continue;
    }
    const copy = { ...looks, isMirrored: local?.determinant() < 0 }; // three.js makes up for a mesh's own mirror alone.
    const key = JSON.stringify(copy);
    if (!lists.has(key)) lists.set(key, { copy, matrices: [] });
    lists.get(key).matrices.push(matrix);
  }
  return [...lists.values()];
}

function trianglesOf({ index, attributes }, spans, vertexAt) {
  const start = Math.max(0, ...spans.map((span) => span.start));
  const end = Math.min((index ?? attributes.position)?.count ?? 0, ...spans.map((span) => span.start + span.count));
  const vertices = [];
  const cornerAt = (i) => (vertices[index ? index.getX(i) : i] ??= vertexAt(index ? index.getX(i) : i));
  const triangles = range(Math.max(Math.floor((end - start) / 3), 0)).map((t) =>
    range(3).map((k) => cornerAt(start + 3 * t + k)),
  );
  return triangles.filter((corners) => corners.every(({ position }) => position.every(Number.isFinite)));
}

export const boundingSphereOf = (mesh) =>
  ("boundingSphere" in mesh ? mesh : mesh.geometry).boundingSphere?.clone().applyMatrix4(mesh.matrixWorld);

/** Whether three.js skips the mesh for its bounding sphere, which it does not keep up to date. Only the sides are tested. */
function isCulled(mesh, { viewProjection }) {
  const sphere = mesh.frustumCulled && boundingSphereOf(mesh);
  if (!sphere) return false;
  const m = viewProjection.elements;
  const center = transformed(viewProjection, sphere.center.toArray());
  const isBeyond = (axis, sign) =>
    center[3] + sign * center[axis] < -sphere.radius * Math.hypot(...range(3).map((c) => m[4 * c + 3] + sign * m[4 * c + axis]));
  return [0, 1].some((axis) => isBeyond(axis, 1) || isBeyond(axis, -1));
}

function warnOfMesh(mesh, material, warn) {
  const { attributes, isInstancedBufferGeometry } = mesh.geometry;
  if (!mesh.isBatchedMesh) warnOfHooks(mesh, ["onBeforeRender", "onAfterRender"], warn);
  warnOfEach(
    {
      "is drawn once, though it has an InstancedBufferGeometry": isInstancedBufferGeometry && !mesh.isInstancedMesh,
      "is drawn without its tangent attribute; its normalMap follows the uvs":
        attributes.tangent && (material.normalMap || material.clearcoatNormalMap),
      "is drawn without the alpha of its color attribute":
        material.vertexColors && attributes.color?.itemSize === 4 && (material.transparent || material.alphaTest > 0),
      "is drawn without its renderOrder, which decides between surfaces that coincide":
        mesh.renderOrder !== 0 && !material.transparent,
      "has a normalMap and no normal attribute, and is shaded flat":
        material.normalMap && !attributes.normal && !material.flatShading,
    },
    warn,
  );
}

function partsOf(mesh, groupOrder, frame, warn) {
  const { geometry } = mesh;
  const warnOfThis = warningOf(mesh, warn);
  const lists = copiesOf(mesh, warnOfThis);
  const groups = Array.isArray(mesh.material) ? geometry.groups : [{ start: 0, count: Infinity, materialIndex: 0 }];
  return groups.flatMap((group) => {
    const own = [mesh.material].flat()[group.materialIndex];
    if (!own?.visible) return [];
    const material = (own.allowOverride !== false && frame.scene.overrideMaterial) || own;
    warnOfMesh(mesh, material, warnOfThis);
    const parts = lists.map(({ copy, matrices }) => {
      const vertexAt = verticesOf(mesh, material, copy, frame, warningOf(material, warn));
      const triangles = trianglesOf(geometry, [group, copy.span ?? geometry.drawRange], vertexAt);
      return {
        mesh,
        material,
        triangles,
        matrices,
        groupOrder,
        flips: copy.isMirrored !== frame.isMirrored,
        isCulled: isCulled(mesh, frame),
      };
    });
    return parts.filter(({ triangles }) => triangles.length > 0);
  });
}

/** The parts and the lights that the camera sees, in the order of the scene's graph. */
export function findPartsAndLights(frame, warn) {
  const [parts, lights] = [[], []];
  const visit = (object, outerOrder) => {
    if (!object.visible) return;
    const isSeen = object.layers.test(frame.camera.layers);
    const groupOrder = isSeen && object.isGroup ? object.renderOrder : outerOrder;
    if (isSeen && object.isLight) lights.push(object);
    else if (isSeen && object.isMesh) parts.push(partsOf(object, groupOrder, frame, warn));
    else if (isSeen && (object.geometry || object.isLightProbeGrid)) warningOf(object, warn)("is left out");
    if (object.isClippingGroup && object.enabled) warningOf(object, warn)("is drawn without its clippingPlanes");
    for (const child of object.children) visit(child, groupOrder);
  };
  visit(frame.scene, 0);
  return { parts: parts.flat(), lights };
}
