// What the renderer and the camera make of a scene. A frame holds the three, and what is read off them.

import { decodeSrgb, warnOfEach, warnOfHooks } from "./common.js";
import { readTexels } from "./texels.js";

// The values of three.js's constants.
const TONE_MAPS = { 0: "none", 1: "none", 2: "reinhard", 4: "aces", 6: "agx", 7: "neutral" };
const WEBGPU_COORDINATES = 2001;

const OLDEST_REVISION = 155;

/** NaN if it is unknown. Throws for a revision of three.js whose lights or colours are of another kind. */
function revisionOf(renderer) {
  const number = parseInt(renderer.domElement.dataset?.engine?.match(/ r(\d+)/)?.[1] ?? globalThis.__THREE__);
  if (number < OLDEST_REVISION || !renderer.outputColorSpace) {
    const found = number ? `r${number}` : "older";
    throw new Error(`Lambent needs the lights and colour spaces of three.js r${OLDEST_REVISION} or later, and this is ${found}`);
  }
  if (renderer._useLegacyLights)
    throw new Error("Lambent needs the physical lights of three.js; turn renderer.useLegacyLights off");
  return number;
}

/** What a getter of the renderer would copy into a vector or colour of the caller's. */
const original = (getter) => getter({ copy: (value) => value });

export function frameOf(scene, camera, renderer) {
  if (!scene?.isObject3D || !camera?.isCamera || !renderer?.domElement || !renderer.shadowMap) {
    throw new Error("exportScene takes a scene, a camera, and a WebGLRenderer or WebGPURenderer");
  }
  const revision = revisionOf(renderer);
  if (scene.matrixWorldAutoUpdate) scene.updateMatrixWorld();
  if (!camera.parent && camera.matrixWorldAutoUpdate) camera.updateMatrixWorld();
  const projection = camera.projectionMatrix.elements;
  const texels = new Map();
  return {
    scene,
    camera,
    renderer,
    revision,
    width: renderer.domElement.width,
    height: renderer.domElement.height,
    encoding: renderer.outputColorSpace.endsWith("-linear") ? "linear" : "srgb",
    viewProjection: camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
    isMirrored: (projection[0] * projection[5] - projection[1] * projection[4]) * camera.matrixWorldInverse.determinant() < 0,
    texelsOf(texture) {
      if (!texels.has(texture)) texels.set(texture, readTexels(texture, renderer));
      return texels.get(texture);
    },
  };
}

export function exportCamera({ camera }, warn) {
  if (camera.isArrayCamera) warn("ArrayCamera is drawn without its cameras");
  return {
    type: "matrices",
    view: camera.matrixWorldInverse.elements,
    projection: camera.projectionMatrix.elements,
    clip_depth: camera.reversedDepth || camera.coordinateSystem === WEBGPU_COORDINATES ? "0..1" : "-1..1",
    reversed_depth: Boolean(camera.reversedDepth),
  };
}

/** Whether the materials were drawn into a linear buffer, which a later pass tone-maps and encodes. */
function isDrawnOffscreen({ renderer }, materials) {
  if (!renderer.isWebGLRenderer) return true;
  const spaces = materials.map((material) => renderer.properties.get(material).outputColorSpace).filter(Boolean);
  return spaces.length > 0 && !spaces.includes(renderer.outputColorSpace);
}

function warnOfRenderer({ scene, renderer, width, height }, isOffscreen, warn) {
  const coversCanvas = (getter) => {
    const { x, y, z, w } = original(getter.bind(renderer));
    return (
      x === 0 &&
      y === 0 &&
      Math.abs(z * renderer.getPixelRatio() - width) < 1 &&
      Math.abs(w * renderer.getPixelRatio() - height) < 1
    );
  };
  const hasColor = scene.background?.isColor;
  warnOfHooks(scene, ["onBeforeRender", "onAfterRender"], (text) => warn(`Scene ${text}`));
  warnOfEach(
    {
      "clippingPlanes are left out": renderer.clippingPlanes?.length,
      "viewport is left out, and the picture fills the canvas": !coversCanvas(renderer.getViewport),
      "scissor is left out": renderer.getScissorTest() && !coversCanvas(renderer.getScissor),
      "autoClear is off, and what it drew before is left out":
        !(renderer.autoClear || hasColor) || !renderer.autoClearColor || !renderer.autoClearDepth,
      "render target is left out, and the picture is that of the canvas": renderer.getRenderTarget(),
      "passes after the scene, of an EffectComposer or an outputBufferType, are left out but for tone mapping":
        isOffscreen && renderer.isWebGLRenderer,
      "toneMapping is left out: Lambent has no Cineon or custom one": !(renderer.toneMapping in TONE_MAPS),
      "outputColorSpace is taken to have the primaries of sRGB": !["srgb", "srgb-linear"].includes(renderer.outputColorSpace),
      "clear alpha is taken for 1": !scene.background && renderer.getClearAlpha() % 1 !== 0,
      "depth buffer is off, and the nearest surface shows here":
        renderer.getContextAttributes?.().depth === false || renderer.depth === false,
      "precision is taken for highp": (renderer.capabilities?.precision ?? "highp") !== "highp",
      "xr session is left out": renderer.xr?.isPresenting,
    },
    (text) => warn(`the renderer's ${text}`),
  );
  if (scene.backgroundNode || scene.environmentNode || scene.fogNode)
    warn("the scene's backgroundNode, environmentNode and fogNode are left out");
}

/** The scene's `image` and `fog`. */
export function exportOutput(frame, materials, warn) {
  const { scene, renderer, width, height, encoding } = frame;
  const isOffscreen = isDrawnOffscreen(frame, materials);
  warnOfRenderer(frame, isOffscreen, warn);

  // With ColorManagement off, three.js leaves the colours that no shader encodes as they are.
  const clearColor = original(renderer.getClearColor.bind(renderer));
  const [red, green] = clearColor.clone().setRGB(0.5, 0, 0, "srgb").toArray();
  if (green > 1e-3) warn("ColorManagement.workingColorSpace is taken for linear sRGB");
  const unlit = (color) => color.toArray().map(red === 0.5 && encoding === "srgb" && !isOffscreen ? decodeSrgb : Number);

  const gl = renderer.isWebGLRenderer && renderer.getContext();
  const mixing = isOffscreen ? "linear" : undefined;
  const { fog } = scene;
  const samples = Math.max(gl ? gl.getParameter(gl.SAMPLES) : renderer.samples, 1);
  const background = unlit(scene.background?.isColor ? scene.background : clearColor);
  const transparent = !scene.background && renderer.getClearAlpha() === 0;
  const mapsLast = isOffscreen && renderer.toneMapping;
  if (mapsLast && (fog || samples > 1 || scene.background?.isTexture || materials.some((material) => material.transparent))) {
    warn(
      "the renderer's toneMapping comes before fog, blending, antialiasing and the background here, and after them in three.js",
    );
  }
  return {
    image: {
      width,
      height,
      samples,
      sample_y: renderer.backend?.isWebGPUBackend ? "down" : undefined,
      background,
      // A skybox of floats is tone-mapped, and a plain background is not.
      background_map: mapsLast && !transparent && !scene.background?.isTexture ? { pixels: [[background]] } : undefined,
      transparent,
      encoding,
      blending: mixing,
      tone_map: TONE_MAPS[renderer.toneMapping],
      exposure: renderer.toneMapping ? renderer.toneMappingExposure : 1,
    },
    fog: fog
      ? { color: unlit(fog.color), mixing, ...(fog.isFogExp2 ? { density: fog.density } : { near: fog.near, far: fog.far }) }
      : undefined,
  };
}
