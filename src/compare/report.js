// The page of `compare` and `diagnose`. Positions on the canvas are in the screen's own pixels.
const $ = id => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const data = JSON.parse($("data").textContent), {width, height} = data;
const element = (tag, text = "") => Object.assign(document.createElement(tag), {textContent: text});

function fillTable(table, rows) {
  table.replaceChildren();
  // Only a word that is longer than any number may break.
  const cell = (tag, text) => Object.assign(element(tag, text), {className: /\S{17}/.test(text) ? "long" : ""});
  rows.forEach((row, i) => table.insertRow().append(...row.map(text => cell(i ? "td" : "th", text))));
  return table;
}

// The pixels.
async function unpack(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

/** Undoes `packed_codes` in page_pixels.cpp. */
function codesOf(planes, base) {
  const count = width * height, codes = new Uint32Array(4 * count);
  for (let c = 0; c < 4; c++) {
    for (let i = 0, at = 4 * c * count, code = 0; i < count; i++, at++) {
      const folded = planes[at] | planes[at + count] << 8 | planes[at + 2 * count] << 16 | planes[at + 3 * count] << 24;
      codes[4 * i + c] = code = code + (folded & 1 ? -(folded >>> 1 || 2 ** 31) : folded >>> 1) | 0;
    }
  }
  for (let i = 0; i < codes.length; i += 2) codes[i] += codes[i & ~3 | 1];
  for (let i = 0; base && i < codes.length; i++) codes[i] += base[i];
  return codes;
}

async function unpackPictures() {
  const pictures = [];
  let last;
  for (const {white, follows, codes} of data.pixels.layers) {
    last = codesOf(await unpack(codes), follows && last);
    pictures.push(white ? new Float32Array(last).map(level => level / white) : new Float32Array(last.buffer));
  }
  return pictures;
}

function bitmap(levelAt) {
  const image = new ImageData(width, height), levels = image.data;
  for (let i = 0; i < levels.length; i++) levels[i] = levelAt(i >> 2, i % 4);
  return createImageBitmap(image);
}

const srgb = v => v <= 0.0031308 ? 12.92 * v : 1.055 * v ** (1 / 2.4) - 0.055;

/**
 * Values that are no colours, such as depths or normals, get greys at even steps. These are the values of the steps.
 * For depths they are quantiles, since most lie close together.
 */
function stepsOfGrey(values) {
  const stride = 4 * (Math.floor(width * height / 20000) | 1), sample = [];
  for (let i = 0; i < values.length; i += stride) sample.push(...values.subarray(i, i + 3).filter(Number.isFinite));
  const distinct = new Float32Array(new Set(sample)).sort(), top = distinct.at(-1);
  const outside = sample.filter(v => v < 0 || v > 1).length, isDeep = data.is_float || data.pixels.layers[0].white !== 255;
  if (!distinct.length || !(data.is_grey && isDeep || outside > sample.filter(Boolean).length / 4)) return null;
  if (distinct.length === 1) return [top - 1, top];
  const count = data.is_grey ? Math.min(distinct.length - 1, 32) : 1;
  return Array.from({length: count + 1}, (_, k) => distinct[Math.round(k * (distinct.length - 1) / count)]);
}

function amongSteps(v) {
  let k = 0;
  while (k + 2 < stretch.length && v > stretch[k + 1]) k++;
  return (k + (v - stretch[k]) / (stretch[k + 1] - stretch[k])) / (stretch.length - 1);
}

const sides = ["reference", "test"], pictures = await unpackPictures(), marks = await unpack(data.marks), layers = {};
const firstError = data.reasons.length, isMasked = mark => mark === 1, isExcused = mark => mark > 1 && mark < firstError;
const stretch = stepsOfGrey(pictures[0]), brightness = stretch ? amongSteps : data.is_float ? srgb : v => v;
const opaque = levelAt => bitmap((pixel, c) => c === 3 ? 255 : levelAt(pixel, c));
const veil = covers => marks.some(covers) && bitmap((pixel, c) => !covers(marks[pixel]) ? 0 : data.colors[marks[pixel]][c] ?? 170);
for (const side of sides) {
  const values = pictures[data[side].layer];
  layers[side] = await opaque((pixel, c) => 255 * brightness(values[4 * pixel + c]));
}
layers.heat = await opaque((pixel, c) => marks[pixel] ? data.colors[marks[pixel]][c] : 48 * Math.min(brightness(pictures[0][4 * pixel + 1]), 1));
layers.masked = await veil(isMasked);
layers.excused = await veil(isExcused);

/** The wrong pixels, the worst cluster first. Those in touching cells of 8 x 8 pixels are one cluster. */
function findClusters() {
  const side = 8, columns = Math.ceil(width / side) + 1, cells = new Map();  // the spare column keeps rows from touching
  const join = (a, b) => ({
    error: Math.max(a.error, b.error), worst: b.error > a.error ? b.worst : a.worst, count: a.count + b.count,
    left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
  });
  marks.forEach((mark, i) => {
    if (mark < firstError) return;
    let size = 0;  // it decides between equal marks
    for (let k = 4 * i; k < 4 * i + 4; k++) size = Math.max(size, Math.abs(pictures[1][k] - pictures[0][k]) || 0);
    const error = mark + Math.atan(size) / 2;
    const x = i % width, y = (i - x) / width, key = Math.floor(y / side) * columns + Math.floor(x / side);
    const pixel = {error, worst: [x, y], count: 1, left: x, top: y, right: x + 1, bottom: y + 1};
    cells.set(key, cells.has(key) ? join(cells.get(key), pixel) : pixel);
  });
  const found = [], around = [-columns, 0, columns].flatMap(row => [row - 1, row, row + 1]);
  for (const [first, firstCell] of cells) {
    let cluster = firstCell;
    cells.delete(first);
    for (const frontier = [first]; frontier.length;) {
      const key = frontier.pop();
      for (const next of around.map(step => key + step).filter(other => cells.has(other))) {
        cluster = join(cluster, cells.get(next));
        cells.delete(next);
        frontier.push(next);
      }
    }
    found.push(cluster);
  }
  return found.sort((a, b) => b.error - a.error || b.count - a.count);
}

const clusters = findClusters();

// The view. `centre` is the point of the image that lies in the middle of the canvas.
const canvas = $("view"), modes = ["wipe", "flicker", "reference", "test", "heat"];
const veils = ["masked", "excused"].filter(kind => layers[kind]);
const view = {mode: "wipe", scale: 1, centre: [0, 0], showsTest: false, showsMarks: true, showsVeils: true, cluster: 0, held: null};
const canvasSize = () => [canvas.width, canvas.height];
const corner = () => canvasSize().map((extent, i) => Math.round(extent / 2 - view.centre[i] * view.scale));
const toCanvas = point => corner().map((start, i) => start + point[i] * view.scale);
const toImage = point => corner().map((start, i) => (point[i] - start) / view.scale);
const pointerAt = event => [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];

function drawLayer(context, name, from) {
  context.save();
  context.beginPath();
  context.rect(from, 0, canvas.width, canvas.height);
  context.clip();
  context.imageSmoothingEnabled = view.scale < 1;
  context.drawImage(layers[name], ...corner(), width * view.scale, height * view.scale);
  context.restore();
}

function drawLabel(context, text, x, align) {
  Object.assign(context, {font: `${14 * devicePixelRatio}px system-ui`, textAlign: align, fillStyle: "#ffb347",
                          strokeStyle: "#000", lineWidth: 3 * devicePixelRatio, lineJoin: "round"});
  context.strokeText(text, x, 20 * devicePixelRatio);
  context.fillText(text, x, 20 * devicePixelRatio);
}

/** Frames each box from outside, with a dark rim so that it shows on any colour. */
function drawFrames(context, boxes, color, gap) {
  const margin = gap * devicePixelRatio, [x, y] = corner(), {scale} = view;
  context.beginPath();
  for (const {left, top, right, bottom} of boxes) {
    context.rect(x + left * scale - margin, y + top * scale - margin, (right - left) * scale + 2 * margin, (bottom - top) * scale + 2 * margin);
  }
  for (const [strokeStyle, thickness] of [["#000", 4], [color, 2]]) {
    Object.assign(context, {strokeStyle, lineWidth: thickness * devicePixelRatio}).stroke();
  }
}

function draw() {
  const context = canvas.getContext("2d"), split = Math.round($("split").value * canvas.width), gap = 10 * devicePixelRatio;
  const flickered = view.showsTest ? "test" : "reference", name = {wipe: "reference", flicker: flickered}[view.mode] ?? view.mode;
  context.clearRect(0, 0, canvas.width, canvas.height);
  drawLayer(context, name, 0);
  if (view.mode === "wipe") drawLayer(context, "test", split);
  for (const kind of veils) if (view.showsVeils && name !== "heat") drawLayer(context, kind, 0);
  if (view.mode === "wipe") {
    drawLabel(context, "reference", split - gap, "right");
    drawLabel(context, "test", split + gap, "left");
    context.fillRect(split, 0, 1, canvas.height);
  } else {
    drawLabel(context, name === "heat" ? "purple: 1 level, red: 16, yellow: 255; green: excused, navy: masked" : name, gap, "left");
  }
  const [left, top] = toImage([0, 0]), [right, bottom] = toImage(canvasSize()), mostMarks = 2000;
  const inSight = box => box.right > left && box.left < right && box.bottom > top && box.top < bottom;
  if (view.showsMarks) drawFrames(context, clusters.filter(inSight).slice(0, mostMarks), "#ff40ff", 8);
  if (view.held) drawFrames(context, [{left: view.held[0], top: view.held[1], right: view.held[0] + 1, bottom: view.held[1] + 1}], "#fff", 2);
  for (const mode of modes) $(mode).setAttribute("aria-pressed", mode === view.mode);
  $("marks").setAttribute("aria-pressed", view.showsMarks);
  $("veils").setAttribute("aria-pressed", view.showsVeils);
  $("split").disabled = view.mode !== "wipe";
  $("zoom").textContent = `${Math.round(100 * view.scale)}%`;
}

function update(changes) {
  Object.assign(view, changes);
  draw();
}

/** The largest scale at which so many pixels fit, a whole number if it enlarges. */
function scaleToFit(columns, rows) {
  const most = Math.min(canvas.width / columns, canvas.height / rows);
  return most >= 1 ? Math.floor(most) : most;
}

const fit = () => update({scale: scaleToFit(width, height), centre: [width / 2, height / 2]});
const pan = step => update({centre: view.centre.map((at, i) => at + step[i] / view.scale)});

/** The point `fixed` of the image stays where it is. */
function zoom(factor, fixed = view.centre) {
  const scale = clamp(view.scale * factor, 0.02, Math.max(128, scaleToFit(width, height)));
  update({scale, centre: fixed.map((at, i) => at + (view.centre[i] - at) * view.scale / scale)});
}

// The values of one pixel.
function showValues([x, y]) {
  if (x < 0 || y < 0 || x >= width || y >= height) return;
  const index = y * width + x, mark = marks[index], names = data.is_grey && data.is_float ? ["value"] : [..."RGBA"];
  const at = ({layer}) => [...pictures[layer].subarray(4 * index, 4 * index + names.length)];
  const white = data.is_float ? undefined : 255, [reference, test] = sides.map(side => at(data[side]));
  const difference = test.map((v, c) => v === reference[c] ? 0 : v - reference[c]);
  // Floats have as many digits as tell the two apart.
  const digits = [5, 6, 7, 8].find(n => test.every((v, c) => !difference[c] || v.toPrecision(n) !== reference[c].toPrecision(n))) ?? 9;
  const texts = (values, scale, n = digits) => values.map(v => String(Number(scale ? (scale * v).toFixed(scale > 255 ? 0 : 2) : v.toPrecision(n))));
  const inFiles = sides.filter(side => data[side].stored).map(side => [`${side} as stored`, ...texts(at(data[side].stored), data[side].stored.white)]);
  const {side, squares} = data.exact, square = Math.floor(y / side) * Math.ceil(width / side) + Math.floor(x / side);
  const isRounded = data.pixels.is_rounded && !squares.includes(square);
  $("where").textContent = [`Pixel ${x}, ${y}`, view.held && "held", data.reasons[mark], isRounded && "values rounded"].filter(Boolean).join(", ");
  fillTable($("values"), [[white ? "of 255" : "", ...names], ["reference", ...texts(reference, white)],
                          ["test", ...texts(test, white)], ["difference", ...texts(difference, white, 3)], ...inFiles]);
  const isOver = v => mark >= firstError && (Number.isNaN(v) || Math.abs(v) > data.tolerance + 2e-7);
  difference.forEach((v, c) => $("values").rows[3].cells[c + 1].classList.toggle("over", isOver(v)));
}

/** The view follows a pixel that is out of sight. */
function hold([x, y]) {
  const held = [clamp(Math.floor(x), 0, width - 1), clamp(Math.floor(y), 0, height - 1)], middle = held.map(at => at + 0.5);
  const inSight = toCanvas(middle).every((at, i) => at >= 0 && at < canvasSize()[i]);
  update({held, centre: inSight ? view.centre : middle});
  showValues(held);
}

function letGo() {
  const {held} = view;
  update({held: null});
  if (held) showValues(held);
}

/** Shows a cluster with its surroundings, and holds its worst pixel. */
function goToCluster(number) {
  if (!clusters.length) return;
  const cluster = (number + clusters.length) % clusters.length, {left, top, right, bottom, count, worst} = clusters[cluster];
  const surroundings = 48, scale = scaleToFit(right - left + surroundings, bottom - top + surroundings);
  if (scale <= scaleToFit(width, height)) {
    fit();
  } else {
    update({scale, centre: [(left + right) / 2, (top + bottom) / 2]});
    $("split").value = toCanvas([left - surroundings / 8, top])[0] / canvas.width;  // the wrong pixels are on the test's side
  }
  view.cluster = cluster;
  $("cluster").textContent = `cluster ${cluster + 1} of ${clusters.length}, ${count} ${count === 1 ? "pixel" : "pixels"}`;
  hold(worst);
}

// Input.
const actions = {
  in: () => zoom(2), out: () => zoom(0.5), fit, actual: () => update({scale: 1}), marks: () => update({showsMarks: !view.showsMarks}),
  veils: () => update({showsVeils: !view.showsVeils}),
  next: () => goToCluster(view.cluster + 1), previous: () => goToCluster(view.cluster - 1),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
for (const mode of modes) $(mode).onclick = () => update({mode});
$("split").oninput = draw;

canvas.onwheel = event => {
  event.preventDefault();
  if (event.deltaY) zoom(event.deltaY < 0 ? 1.25 : 0.8, toImage(pointerAt(event)));
};

let drag = null;
canvas.onpointerdown = event => {
  const start = pointerAt(event), nearSplit = Math.abs(start[0] - $("split").value * canvas.width) < 10 * devicePixelRatio;
  canvas.setPointerCapture(event.pointerId);
  drag = {last: start, hasMoved: false, movesSplit: view.mode === "wipe" && nearSplit};
};
canvas.onpointermove = event => {
  const at = pointerAt(event);
  if (!view.held) showValues(toImage(at).map(Math.floor));
  if (!drag) return;
  const step = drag.last.map((last, i) => last - at[i]);
  if (!drag.hasMoved && Math.hypot(...step) <= 4 * devicePixelRatio) return;
  Object.assign(drag, {last: at, hasMoved: true});
  if (drag.movesSplit) $("split").value = at[0] / canvas.width;
  pan(drag.movesSplit ? [0, 0] : step);
};
canvas.onpointerup = canvas.onpointercancel = event => {
  if (event.type === "pointerup" && drag && !drag.hasMoved) hold(toImage(pointerAt(event)));
  drag = null;
};

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
  const action = {"+": actions.in, "=": actions.in, "-": actions.out, 0: fit, 1: actions.actual, m: actions.marks,
                  n: actions.next, p: actions.previous, escape: letGo}[event.key.toLowerCase()];
  if (action) {
    action();
    canvas.focus({preventScroll: true});
  } else if (!arrow || !event.target.closest("main") || event.target === $("split")) return;  // elsewhere they scroll
  else if (event.shiftKey) pan(arrow.map(sign => sign * 80 * devicePixelRatio));
  else hold((view.held ?? view.centre).map((at, i) => at + arrow[i]));
  event.preventDefault();
});

function resize() {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  draw();
}

$("verdict").textContent = data.verdict;
$("verdict").classList.toggle("match", data.match);
$("names").textContent = document.title = `${data.test.name} against ${data.reference.name}`;
const shownAs = stretch ? [`shown from ${[stretch[0], stretch.at(-1)].map(v => Number(v.toPrecision(6))).join(" (black) to ")} (white)`] : [];
if (data.pixels.is_rounded) shownAs.push("to keep this page small, values are rounded, except around the worst errors");
$("veils").hidden = !veils.length;
$("veils").textContent = veils.map(kind => ({masked: "Mask, in navy", excused: "Excused, in green"})[kind]).join("; ");
$("conditions").append(...[`tolerance ${data.tolerance_text}`, ...data.conditions, ...data.notes, ...shownAs].map(text => element("li", text)));
for (const [heading, rows] of data.tables) $("tables").append(element("h2", heading), fillTable(element("table"), rows));
$("clusters").hidden = !clusters.length;
showValues([width >> 1, height >> 1]);
resize();
fit();
goToCluster(0);
document.querySelector("aside").focus({preventScroll: true});
new ResizeObserver(resize).observe(canvas);
addEventListener("resize", resize);  // the pixel ratio may change alone
setInterval(() => view.mode === "flicker" && update({showsTest: !view.showsTest}), 500);
document.body.dataset.ready = "true";
