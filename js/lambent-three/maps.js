// Turns the textures of a material into maps.

import { degrees, warnOfEach } from "./common.js";
import { exrOf, pngOf } from "./image-files.js";
import { encodingOf, hasBytes, NEAREST_FILTER, startsAtTop, valueAt, WRAPS } from "./texels.js";

// For each minFilter of three.js: how the texels of a level are blended, and how the levels are.
const MIN_FILTERS = {
  1003: ["nearest"],
  1004: ["nearest", "nearest"],
  1005: ["nearest", "linear"],
  1006: ["bilinear"],
  1007: ["bilinear", "nearest"],
  1008: ["bilinear", "linear"],
};

// The channels that three.js reads of each texture. `asFile` says that Lambent reads the same ones of the image's file.
const RGB = { channels: [0, 1, 2], asFile: true };
const one = (channel, asFile) => ({ channels: [channel, channel, channel], asFile });
const TEXTURES = {
  map: RGB,
  normalMap: RGB,
  emissiveMap: RGB,
  roughnessMap: one(1, true),
  metalnessMap: one(2, true),
  specularMap: one(0, false),
  alphaMap: one(1, false),
  aoMap: one(0, true),
  specularColorMap: RGB,
  specularIntensityMap: one(3, false),
  clearcoatMap: one(0, true),
  clearcoatRoughnessMap: one(1, true),
  clearcoatNormalMap: RGB,
  sheenColorMap: RGB,
  sheenRoughnessMap: one(3, false),
  transmissionMap: one(0, true),
};

export const hasMipmaps = (texture) =>
  MIN_FILTERS[texture.minFilter].length > 1 && (texture.generateMipmaps || texture.mipmaps?.length > 1);

/** The material's first texture. The uvs of its meshes are this one's, with its transform applied. */
export const leadingTexture = (material) =>
  Object.keys(TEXTURES)
    .map((key) => material[key])
    .find(Boolean);

export function uvMatrix(texture) {
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  return texture.matrix;
}

/** The keys that lead from the uvs of the leading texture to this one's. */
function exportTransform(texture, leading, warn) {
  if (texture.channel !== leading.channel) warn(`is laid out by uv channel ${leading.channel}, not ${texture.channel}`);
  if (uvMatrix(texture).equals(uvMatrix(leading))) return {};
  const [a, b, , c, d, , u, v] = texture.matrix.clone().multiply(leading.matrix.clone().invert()).elements;
  const length = Math.hypot(a, b);
  if (length === 0 || Math.abs(a * c + b * d) > 1e-6 * length * Math.hypot(c, d)) {
    warn("is drawn without its repeat, rotation and offset, which shear it against the material's first map");
    return {};
  }
  return { scale: [length, (a * d - b * c) / length], rotation: degrees(Math.atan2(b, a)), offset: [u, v] };
}

function exportSampler(texture, renderer, warn) {
  const [inLevel, betweenLevels] = MIN_FILTERS[texture.minFilter];
  const magnified = texture.magFilter === NEAREST_FILTER ? "nearest" : "bilinear";
  const filter = hasMipmaps(texture) ? "trilinear" : magnified;
  const isAnisotropic = hasMipmaps(texture) && texture.anisotropy > 1 && magnified === "bilinear" && betweenLevels === "linear";
  warnOfEach(
    {
      "blends its mipmaps, where its minFilter takes the nearest one": hasMipmaps(texture) && betweenLevels === "nearest",
      "has box-filtered mipmaps in place of its own": hasMipmaps(texture) && texture.mipmaps?.length > 1,
      [`is read as if its colorSpace, ${texture.colorSpace}, had the primaries of sRGB`]: !["", "srgb", "srgb-linear"].includes(
        texture.colorSpace,
      ),
      "is drawn without its internalFormat": texture.internalFormat,
    },
    warn,
  );
  return {
    filter,
    min_filter: inLevel === (filter === "nearest" ? "nearest" : "bilinear") ? undefined : inLevel,
    mag_filter: filter === "trilinear" && magnified === "nearest" ? magnified : undefined,
    anisotropy: isAnisotropic
      ? Math.floor(Math.min(texture.anisotropy, (renderer.capabilities ?? renderer).getMaxAnisotropy()))
      : undefined,
    wrap: [WRAPS[texture.wrapS], WRAPS[texture.wrapT]],
    flip_v: !startsAtTop(texture),
  };
}

/** `file` and `encoding`. `change(value, channel)`, if there is one, is applied to the linear values. */
function exportImage(texture, { channels, asFile }, change, frame, warn) {
  const { file } = texture.userData;
  const canBeNamed = asFile && !change && !texture.premultiplyAlpha;
  if (file && canBeNamed) return { file, encoding: encodingOf(texture) };
  const texels = frame.texelsOf(texture);
  if (!texels)
    return warn(`is left out: it is not loaded, or cannot be read back${canBeNamed ? "; name its image in userData.file" : ""}`);
  const index = (x, y) => y * texels.width + x;
  if (hasBytes(texels) && !change) {
    const encoding = channels[0] === 3 ? "linear" : texels.encoding;
    return { file: pngOf(texels, (x, y, c) => texels.data[4 * index(x, y) + channels[c]]), encoding };
  }
  return { file: exrOf(texels, (x, y, c) => (change ?? Number)(valueAt(texels, index(x, y), channels[c]), c)) };
}

/** The map for the material's texture `key`. Undefined if it has none, or that cannot be read. */
export function exportMap(material, key, frame, warnOfMaterial, { reading = TEXTURES[key], change } = {}) {
  const texture = material[key];
  const warn = (text) => warnOfMaterial(`has a texture, ${key}, that ${text}`);
  const image = texture && exportImage(texture, reading, change, frame, warn);
  if (!image) return undefined;
  return {
    ...exportSampler(texture, frame.renderer, warn),
    ...exportTransform(texture, leadingTexture(material), warn),
    ...image,
  };
}

/** The alpha of the material's `map`. Undefined if that is 1 all over. */
export function exportAlpha(material, frame, warn) {
  const texels = material.map && frame.texelsOf(material.map);
  if (material.map && !texels) warn("is drawn without the alpha of its map, which cannot be read back");
  const isOpaque = !texels?.data.some((_, i) => i % 4 === 3 && valueAt(texels, i >> 2, 3) !== 1);
  return isOpaque ? undefined : exportMap(material, "map", frame, warn, { reading: one(3, false) });
}

/** A normal map whose red and green are multiplied by `[x, y]`. Lambent has one strength, so the weaker channel shrinks. */
export function exportNormalMap(material, key, [x, y], frame, warn) {
  const strength = Math.max(Math.abs(x), Math.abs(y));
  const shares = [Math.abs(x) / strength, Math.abs(y) / strength, 1];
  const change = Math.abs(x) === Math.abs(y) ? undefined : (value, channel) => 0.5 + (value - 0.5) * shares[channel];
  const map = exportMap(material, key, frame, warn, { change });
  // Green leans towards rising v in three.js, and towards the image's top in Lambent.
  return map && { ...map, strength: x < 0 ? -strength : strength, flip_green: (x < 0 !== y < 0) !== map.flip_v };
}
