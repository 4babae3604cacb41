// Does what the vertex shaders of three.js do before the model's matrix: morph targets, skinning and displacement.

import { plus, range, scaled, transformed, transformedUv, unit } from "./common.js";
import { leadingTexture, uvMatrix } from "./maps.js";
import { lookUp } from "./texels.js";

const GETTERS = ["getX", "getY", "getZ", "getW"];

/** As in a shader, what the geometry lacks is 0. */
export function entryOf(attribute, index, size) {
  return range(size).map((c) => (c < (attribute?.itemSize ?? 0) ? attribute[GETTERS[c]](index) : 0));
}

function morphed(geometry, name, index, influences = []) {
  const base = entryOf(geometry.attributes[name], index, 3);
  return (geometry.morphAttributes[name] ?? []).reduce((sum, target, k) => {
    if (!influences[k]) return sum;
    const entry = entryOf(target, index, 3);
    return plus(sum, geometry.morphTargetsRelative ? entry : plus(entry, base, -1), influences[k]);
  }, base);
}

/** A function of a vertex's index and a point (w = 1) or direction (w = 0), which moves that with the bones. */
function skinOf({ isSkinnedMesh, skeleton, geometry, bindMatrix, bindMatrixInverse }) {
  if (!isSkinnedMesh || !skeleton) return (_, vector) => vector;
  const matrices = skeleton.bones.map((bone, k) => {
    const matrix = bindMatrixInverse.clone();
    return (bone ? matrix.multiply(bone.matrixWorld) : matrix).multiply(skeleton.boneInverses[k]).multiply(bindMatrix);
  });
  return (index, vector, w) => {
    const bones = entryOf(geometry.attributes.skinIndex, index, 4);
    const add = (sum, weight, k) =>
      weight && matrices[bones[k]] ? plus(sum, transformed(matrices[bones[k]], vector, w), weight) : sum;
    return entryOf(geometry.attributes.skinWeight, index, 4).reduce(add, [0, 0, 0]);
  };
}

/** A function from a vertex's index to its place in the texture. */
function uvsOf(geometry, texture) {
  const [attribute, matrix] = [geometry.attributes[texture.channel ? `uv${texture.channel}` : "uv"], uvMatrix(texture)];
  return (index) => transformedUv(matrix, entryOf(attribute, index, 2));
}

/** A function from a vertex's index to how far it moves along its normal. Undefined if none moves. */
function heightsOf(geometry, { displacementMap, displacementScale, displacementBias }, frame, warn) {
  if (!displacementMap) return undefined;
  const texels = frame.texelsOf(displacementMap);
  if (!texels) return warn("is drawn without its displacementMap, which is not loaded or cannot be read back");
  const uvAt = uvsOf(geometry, displacementMap);
  return (index) => lookUp(texels, displacementMap, uvAt(index))[0] * displacementScale + displacementBias;
}

/** A function from an index to that vertex of a copy of the mesh: { position, normal, color, uv }, as far as it uses them. */
export function verticesOf(mesh, material, copy, frame, warn) {
  const { geometry } = mesh;
  const influences = copy.influences ?? mesh.morphTargetInfluences;
  const skin = skinOf(mesh);
  const heightAt = heightsOf(geometry, material, frame, warn);
  const uvAt = leadingTexture(material) && uvsOf(geometry, leadingTexture(material));
  return (index) => {
    const position = skin(index, morphed(geometry, "position", index, influences), 1);
    const normal = geometry.attributes.normal && unit(skin(index, morphed(geometry, "normal", index, influences), 0));
    const color = material.vertexColors ? morphed(geometry, "color", index, influences) : undefined;
    return {
      position: heightAt && normal ? plus(position, scaled(normal, heightAt(index))) : position,
      normal: material.flatShading || material.isMeshBasicMaterial ? undefined : normal,
      color: (copy.color ?? color)?.map((value, c) => Math.max(copy.color && color ? value * color[c] : value, 0)),
      uv: uvAt?.(index),
    };
  };
}
