// The picture: frames from the server, the target beside them, and the arithmetic of moving a camera.
const $ = id => document.getElementById(id);
const view = {frame: null, target: null, mode: "render"};

function element(tag, properties = {}) {
  return Object.assign(document.createElement(tag), properties);
}

/** Makes the buttons in `holder` a choice of one, and returns a function that shows a value as chosen. */
function choice(holder, choose) {
  const show = value => [...holder.children].forEach(button => button.setAttribute("aria-pressed", button.value == value));
  for (const button of holder.children) button.onclick = () => (show(button.value), choose(button.value));
  return show;
}

/** A canvas with the pixels of a response, which has three or four bytes for each. */
async function canvasOf(response) {
  const [width, height] = response.headers.get("Image-Size").split(" ").map(Number);
  const bytes = new Uint8Array(await response.arrayBuffer()), image = new ImageData(width, height);
  if (bytes.length == image.data.length) {
    image.data.set(bytes);
  } else {
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0, k = 0; i < pixels.length; i++, k += 3) pixels[i] = bytes[k] | bytes[k + 1] << 8 | bytes[k + 2] << 16 | 255 << 24;
  }
  const canvas = element("canvas", {width, height});
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function paint() {
  const canvas = $("view"), {width, height} = canvas, context = canvas.getContext("2d");
  if (!view.frame) return;
  context.globalCompositeOperation = "copy";
  context.drawImage(view.frame, 0, 0, width, height);
  context.globalCompositeOperation = view.mode == "difference" ? "difference" : "source-over";
  if (view.mode == "wipe") {
    const x = Math.round($("split").value * width);
    context.clearRect(x, 0, width, height);
    context.drawImage(view.target, x, 0, width, height, x, 0, width, height);
    context.fillStyle = "#ffb347";
    context.fillRect(x, 0, 1, height);
  } else if (view.mode == "difference") {
    context.drawImage(view.target, 0, 0);
    context.globalCompositeOperation = "lighter";
    for (let doubling = 0; doubling < 2; doubling++) context.drawImage(canvas, 0, 0);
  }
}

function pixelUnder(event) {
  const canvas = $("view"), box = canvas.getBoundingClientRect();
  const along = (offset, extent, count) => Math.min(Math.max(Math.floor(offset / extent * count), 0), count - 1);
  return [along(event.clientX - box.left, box.width, canvas.width), along(event.clientY - box.top, box.height, canvas.height)];
}

const plus = (a, b) => a.map((x, i) => x + b[i]);
const times = (a, factor) => a.map(x => x * factor);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const rounded = (x, digits = 4) => Number(x.toPrecision(digits));

/** `position` turned about `centre`, by degrees around the unit vector `up` and towards it, and `zoom` times as far. */
function orbited(position, centre, up, around, upwards, zoom) {
  const offset = plus(position, times(centre, -1)), distance = Math.hypot(...offset), radians = Math.PI / 180;
  const level = plus(offset, times(up, -dot(offset, up))), out = times(level, 1 / Math.hypot(...level));
  const elevation = clamp(Math.asin(dot(offset, up) / distance) + upwards * radians, -89 * radians, 89 * radians);
  const turned = plus(times(out, Math.cos(around * radians)), times(cross(up, out), Math.sin(around * radians)));
  const direction = plus(times(turned, Math.cos(elevation)), times(up, Math.sin(elevation)));
  const decimals = clamp(4 - Math.floor(Math.log10(distance * zoom)), 0, 100);
  return plus(centre, times(direction, distance * zoom)).map(x => Number(x.toFixed(decimals)));
}
