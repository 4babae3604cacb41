// Reads the images of textures. Texels are { width, height, data, encoding }, where `data` holds RGBA from the image's
// first row on: as bytes in that encoding, or as linear floats.

import { clamp, decodeSrgb, plus, range, scaled } from "./common.js";

// The values of three.js's constants.
export const NEAREST_FILTER = 1003;
export const WRAPS = { 1000: "repeat", 1001: "clamp", 1002: "mirror" };
const [UNSIGNED_BYTE, FLOAT, HALF_FLOAT] = [1009, 1015, 1016];
const CHANNEL_COUNTS = { 1022: 3, 1023: 4, 1028: 1, 1030: 2 };

const hasKnownType = (texture) => [UNSIGNED_BYTE, FLOAT, HALF_FLOAT].includes(texture.type);
export const hasBytes = (texels) => texels.data.BYTES_PER_ELEMENT === 1;
export const encodingOf = (texture) => (["srgb", "display-p3"].includes(texture.colorSpace) ? "srgb" : "linear");

/** Whether v = 1 is the image's first row. WebGL ignores flipY for bitmaps, and a render target has no upload to flip. */
export const startsAtTop = (texture) =>
  texture.flipY && !texture.isRenderTargetTexture && !(texture.image instanceof ImageBitmap);

function fromHalf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}

function fromNumbers({ width, height, data }, texture) {
  const count = CHANNEL_COUNTS[texture.format];
  if (!count || !data || !hasKnownType(texture)) return undefined;
  const isBytes = data.BYTES_PER_ELEMENT === 1;
  const one = isBytes ? 255 : 1;
  const numbers = texture.type === HALF_FLOAT ? Float32Array.from(data, fromHalf) : data;
  const rowLength = isBytes ? Math.ceil((width * count) / texture.unpackAlignment) * texture.unpackAlignment : width * count;
  const rgba = new (isBytes ? Uint8ClampedArray : Float32Array)(4 * width * height);
  for (let i = 0; i < width * height; ++i) {
    const first = Math.floor(i / width) * rowLength + (i % width) * count;
    const alpha = (rgba[4 * i + 3] = count === 4 ? numbers[first + 3] : one);
    for (let c = 0; c < Math.min(count, 3); ++c)
      rgba[4 * i + c] = numbers[first + c] * (texture.premultiplyAlpha ? alpha / one : 1);
  }
  return { width, height, data: rgba, encoding: isBytes && count === 4 ? encodingOf(texture) : "linear" };
}

/** Goes through WebGL as three.js does, since a 2D canvas applies colour profiles and loses the colour of clear texels. */
function fromPicture(picture, texture) {
  const width = picture.naturalWidth ?? picture.videoWidth ?? picture.displayWidth ?? picture.width;
  const height = picture.naturalHeight ?? picture.videoHeight ?? picture.displayHeight ?? picture.height;
  const gl = width > 0 && new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return undefined;
  try {
    const copy = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, copy);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, texture.premultiplyAlpha);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, picture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, copy, 0);
    const data = new Uint8Array(4 * width * height);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, data);
    return gl.getError() ? undefined : { width, height, data, encoding: encodingOf(texture) };
  } catch {
    return undefined; // It is from another origin, or no picture at all.
  } finally {
    gl.getExtension("WEBGL_lose_context")?.loseContext();
  }
}

/** Reads the renderer's own texture, since that of a cube does not lead to its render target. */
function fromRenderTarget(texture, face, renderer) {
  const drawn = renderer.isWebGLRenderer && renderer.properties.get(texture).__webglTexture;
  if (!drawn || !hasKnownType(texture)) return undefined;
  const gl = renderer.getContext();
  const { width, height } = face === undefined ? texture.image : texture.image[face];
  const isBytes = texture.type === UNSIGNED_BYTE;
  const data = new (isBytes ? Uint8Array : Float32Array)(4 * width * height);
  const [bound, own] = [gl.getParameter(gl.READ_FRAMEBUFFER_BINDING), gl.createFramebuffer()];
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, own);
  gl.framebufferTexture2D(
    gl.READ_FRAMEBUFFER,
    gl.COLOR_ATTACHMENT0,
    face === undefined ? gl.TEXTURE_2D : gl.TEXTURE_CUBE_MAP_POSITIVE_X + face,
    drawn,
    0,
  );
  const isReadable = gl.checkFramebufferStatus(gl.READ_FRAMEBUFFER) === gl.FRAMEBUFFER_COMPLETE;
  if (isReadable) gl.readPixels(0, 0, width, height, gl.RGBA, isBytes ? gl.UNSIGNED_BYTE : gl.FLOAT, data);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  gl.deleteFramebuffer(own);
  return isReadable ? { width, height, data, encoding: isBytes ? encodingOf(texture) : "linear" } : undefined;
}

/** The texels of a texture, or of one face of a cube. Undefined if it is not loaded or cannot be read back. */
export function readTexels(texture, renderer, face = undefined) {
  if (texture.isRenderTargetTexture) return fromRenderTarget(texture, face, renderer);
  const source = face === undefined ? texture.image : texture.image?.[face];
  const image = source?.isDataTexture ? source.image : source;
  if (!image || texture.version === 0 || texture.isCompressedTexture || image.depth > 1) return undefined;
  return "data" in image && !(image instanceof ImageData) ? fromNumbers(image, texture) : fromPicture(image, texture);
}

/** The linear value of one channel of the texel with that index. */
export function valueAt(texels, index, channel) {
  const stored = texels.data[4 * index + channel] / (hasBytes(texels) ? 255 : 1);
  return texels.encoding === "srgb" && channel < 3 ? decodeSrgb(stored) : stored;
}

function wrapped(index, size, wrap) {
  if (wrap === "clamp") return clamp(index, 0, size - 1);
  const period = wrap === "mirror" ? 2 * size : size;
  const phase = ((index % period) + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

/** The linear RGB that a shader reads from the texture's first level at (u, v). */
export function lookUp(texels, texture, [u, v], filter = texture.magFilter) {
  const { width, height } = texels;
  const [x, y] = [u * width, (startsAtTop(texture) ? 1 - v : v) * height];
  const texel = (column, row) => {
    const index = wrapped(row, height, WRAPS[texture.wrapT]) * width + wrapped(column, width, WRAPS[texture.wrapS]);
    return range(3).map((channel) => valueAt(texels, index, channel));
  };
  if (filter === NEAREST_FILTER) return texel(Math.floor(x), Math.floor(y));
  const [left, top] = [Math.floor(x - 0.5), Math.floor(y - 0.5)];
  const mix = (a, b, share) => plus(scaled(a, 1 - share), b, share);
  const across = (row) => mix(texel(left, row), texel(left + 1, row), x - 0.5 - left);
  return mix(across(top), across(top + 1), y - 0.5 - top);
}
