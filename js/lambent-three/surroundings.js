// Turns the textures that surround a scene into an environment light, a skybox or a backdrop.

import { clamp, degrees, encodeSrgb, range, transformedUv, warnOfEach } from "./common.js";
import { exrOf, pngOf } from "./image-files.js";
import { hasMipmaps, uvMatrix } from "./maps.js";
import { isLit } from "./materials.js";
import { encodingOf, hasBytes, lookUp, readTexels, startsAtTop, valueAt } from "./texels.js";

// The values of three.js's constants.
const EQUIRECTANGULAR_MAPPINGS = [303, 304];
const CUBE_UV_MAPPING = 306;

const UNREADABLE = "is left out: it is not loaded, or cannot be read back";

/** Lambent decodes the bytes of such an image as it encodes the picture, so others become floats. */
function exportImage(texels, frame, { flipX = false, flipY = false }) {
  const { width, height } = texels;
  const index = (x, y) => (flipY ? height - 1 - y : y) * width + (flipX ? width - 1 - x : x);
  if (hasBytes(texels) && texels.encoding === frame.encoding) return pngOf(texels, (x, y, c) => texels.data[4 * index(x, y) + c]);
  return exrOf(texels, (x, y, c) => valueAt(texels, index(x, y), c));
}

/** `file` or `faces`. Undefined if the texture cannot be read. */
function exportSphere(texture, frame, warn) {
  if (texture.isCubeTexture) {
    const flipX = !texture.isRenderTargetTexture; // three.js shows a loaded cube map mirrored in x.
    const faces = (flipX ? [1, 0, 2, 3, 4, 5] : range(6)).map((face) => readTexels(texture, frame.renderer, face));
    if (!faces.every(Boolean)) return warn(UNREADABLE);
    return { faces: faces.map((texels) => exportImage(texels, frame, { flipX, flipY: startsAtTop(texture) })) };
  }
  if (texture.userData.file) return { file: texture.userData.file };
  if (!EQUIRECTANGULAR_MAPPINGS.includes(texture.mapping))
    return warn("is left out: its mapping is neither a cube's nor equirectangular");
  const texels = frame.texelsOf(texture);
  return texels ? { file: exportImage(texels, frame, { flipY: !startsAtTop(texture) }) } : warn(UNREADABLE);
}

function exportRotation(euler, name, warn) {
  if (euler?.x || euler?.z) warn(`is turned about y alone, of its ${name}`);
  return degrees(euler?.y ?? 0);
}

/** The environment that lights a material, with the names of its values. */
function environmentOf(material, { scene, renderer }) {
  if (material.envMap) {
    const own = { texture: material.envMap, intensity: material.envMapIntensity, euler: material.envMapRotation, name: "envMap" };
    return material.isMeshStandardMaterial ? own : undefined;
  }
  const takesIt = material.isMeshStandardMaterial || (renderer.isWebGLRenderer && "envMapIntensity" in material);
  if (!scene.environment || !takesIt) return undefined;
  const intensity = scene.environmentIntensity ?? material.envMapIntensity;
  return { texture: scene.environment, intensity, euler: scene.environmentRotation, name: "environment" };
}

/** A list of at most one light. Lambent has the same environment for all materials. */
export function exportEnvironment(materials, frame, warnOfScene) {
  const all = materials.filter(isLit).map((material) => environmentOf(material, frame));
  const first = all.find(Boolean);
  if (!first) return [];
  const warn = (text) => warnOfScene(`the ${first.name} ${text}`);
  const map = exportSphere(first.texture, frame, warn);
  if (!map) return [];
  const isSame = (other) =>
    other?.texture === first.texture && other.intensity === first.intensity && other.euler?.y === first.euler?.y;
  warn("is prefiltered in another way than by three.js, so its light is near but not the same");
  if (!all.every(isSame))
    warn("lights all materials, though three.js gives some another envMap, envMapIntensity or envMapRotation, or none");
  const rotation = exportRotation(first.euler, `${first.name}Rotation`, warn);
  return [{ type: "environment", intensity: first.intensity, rotation, prefiltered: true, shadows: false, map }];
}

/** three.js stretches a flat background over the canvas, so it is resampled to that size. */
function exportBackdrop(texture, frame, warn) {
  const { width, height, scene, renderer } = frame;
  const texels = frame.texelsOf(texture);
  if (!texels) return warn(UNREADABLE);
  const matrix = uvMatrix(texture);
  const [a, b, , c, d] = matrix.elements;
  const isMinified =
    Math.max(Math.hypot(a * texels.width, b * texels.height) / width, Math.hypot(c * texels.width, d * texels.height) / height) >
    1;
  warnOfEach(
    {
      "is drawn without its mipmaps": isMinified && hasMipmaps(texture),
      "is not tone-mapped, though its colorSpace is linear": renderer.toneMapping && encodingOf(texture) === "linear",
    },
    warn,
  );
  const encode = frame.encoding === "srgb" ? encodeSrgb : Number;
  let color;
  return pngOf(frame, (x, y, channel) => {
    const uv = [(x + 0.5) / width, 1 - (y + 0.5) / height];
    if (channel === 0)
      color = lookUp(texels, texture, transformedUv(matrix, uv), isMinified ? texture.minFilter : texture.magFilter);
    return 255 * encode(clamp(color[channel] * scene.backgroundIntensity));
  });
}

/** The keys of `image` for a background that is a texture. */
export function exportBackground(frame, warnOfScene) {
  const { background, backgroundBlurriness, backgroundIntensity, backgroundRotation } = frame.scene;
  const warn = (text) => warnOfScene(`the background ${text}`);
  if (!background?.isTexture) return {};
  const surrounds = background.isCubeTexture || [...EQUIRECTANGULAR_MAPPINGS, CUBE_UV_MAPPING].includes(background.mapping);
  if (!surrounds) return { backdrop: exportBackdrop(background, frame, warn) };
  const map = exportSphere(background, frame, warn);
  if (!map) return {};
  warn("is read without mipmaps and not through a seamless cube, so its fine detail may differ");
  warnOfEach(
    {
      "is drawn without its backgroundBlurriness": backgroundBlurriness > 0,
      "fills the view of an OrthographicCamera, where three.js draws a small box": frame.camera.isOrthographicCamera,
    },
    warn,
  );
  return {
    background_map: {
      intensity: backgroundIntensity,
      rotation: exportRotation(backgroundRotation, "backgroundRotation", warn),
      ...map,
    },
  };
}
