// Writes RGB images as data URIs. `value(x, y, channel)` gives their numbers, with y = 0 at the top.

/** Of bytes. */
export function pngOf({ width, height }, value) {
  const image = new ImageData(width, height);
  for (let i = 0; i < width * height; ++i) {
    for (let c = 0; c < 3; ++c) image.data[4 * i + c] = value(i % width, Math.floor(i / width), c);
    image.data[4 * i + 3] = 255;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/** The bits of the nearest half float that is finite and not negative. */
function toHalf(x) {
  if (!(x > 0)) return 0;
  const exponent = Math.max(Math.floor(Math.log2(x)), -14);
  return Math.min(1024 * (exponent + 14) + Math.round(x * 2 ** (10 - exponent)), 0x7bff);
}

const text = (words) => [...new TextEncoder().encode(`${words}\0`)];
const integers = (...numbers) => [...new Uint8Array(Int32Array.from(numbers).buffer)];
const floats = (...numbers) => [...new Uint8Array(Float32Array.from(numbers).buffer)];

function exrHeader(width, height) {
  const [magic, version, half] = [20000630, 2, 1];
  const attribute = (name, type, bytes) => [...text(name), ...text(type), ...integers(bytes.length), ...bytes];
  return [
    integers(magic, version),
    attribute("channels", "chlist", [...["B", "G", "R"].flatMap((name) => [...text(name), ...integers(half, 0, 1, 1)]), 0]),
    attribute("compression", "compression", [0]),
    attribute("dataWindow", "box2i", integers(0, 0, width - 1, height - 1)),
    attribute("displayWindow", "box2i", integers(0, 0, width - 1, height - 1)),
    attribute("lineOrder", "lineOrder", [0]),
    attribute("pixelAspectRatio", "float", floats(1)),
    attribute("screenWindowCenter", "v2f", floats(0, 0)),
    attribute("screenWindowWidth", "float", floats(1)),
    0,
  ].flat();
}

/** Of half floats, without compression: the header, where each row starts, and the rows, channel by channel. */
export function exrOf({ width, height }, value) {
  const header = exrHeader(width, height);
  const rowStart = (y) => header.length + 8 * height + y * (8 + 6 * width);
  const bytes = new Uint8Array(rowStart(height));
  const view = new DataView(bytes.buffer);
  bytes.set(header);
  for (let y = 0; y < height; ++y) {
    bytes.set(integers(rowStart(y), 0), header.length + 8 * y);
    bytes.set(integers(y, 6 * width), rowStart(y));
    for (let i = 0; i < 3 * width; ++i)
      view.setUint16(rowStart(y) + 8 + 2 * i, toHalf(value(i % width, y, 2 - Math.floor(i / width))), true);
  }
  const pieces = [];
  for (let i = 0; i < bytes.length; i += 8192) pieces.push(String.fromCharCode(...bytes.subarray(i, i + 8192)));
  return `data:image/x-exr;base64,${btoa(pieces.join(""))}`;
}
