// The page of `compare` and `diagnose`. Positions on the canvas are in the screen's own pixels.
const $ = id => document.getElementById(id);
const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const data = JSON.parse($("data").textContent), {width, height} = data;
const element = (tag, text = "") => Object.assign(document.createElement(tag), {textContent: text});

function fillTable(table, rows) {
  table.replaceChildren();
  rows.forEach((row, i) => table.insertRow().append(...row.map(text => element(i ? "td" : "th", text))));
  return table;
}

// The pixels.
function unpack(text) {
  const binary = atob(text), bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

function bitmap(levelAt) {
  const image = new ImageData(width, height), levels = image.data;
  for (let i = 0; i < levels.length; i++) levels[i] = i % 4 === 3 ? 255 : levelAt(i >> 2, i % 4);
  return createImageBitmap(image);
}

const floatsOf = async text => new Float32Array(await unpack(text));
const srgb = v => v <= 0.0031308 ? 12.92 * v : 1.055 * v ** (1 / 2.4) - 0.055;

/** The range of the finite colour values, if so many lie outside 0 to 1 that they are no colours but depths or normals. */
function rangeToStretch(values) {
  let low = Infinity, high = -Infinity, nonzero = 0, outside = 0;
  values.forEach((v, i) => {
    if (i % 4 === 3 || !Number.isFinite(v)) return;
    low = Math.min(low, v);
    high = Math.max(high, v);
    nonzero += v !== 0;
    outside += v < 0 || v > 1;
  });
  return outside > nonzero / 4 ? [low < high ? low : high - 1, high] : null;
}

const sides = ["reference", "test"], compared = {}, stored = {}, layers = {};
for (const side of sides) {
  compared[side] = await floatsOf(data[side].floats);
  if (data[side].stored) stored[side] = await floatsOf(data[side].stored.floats);
}
const stretch = data.is_float && rangeToStretch(compared.reference);
const brightness = stretch ? v => (v - stretch[0]) / (stretch[1] - stretch[0]) : data.is_float ? srgb : v => v;
for (const side of sides) {
  const values = compared[side];
  layers[side] = await bitmap((pixel, c) => 255 * brightness(values[4 * pixel + c]));
}
const heat = new Uint8Array(await unpack(data.heat));
layers.heat = await bitmap((pixel, c) => heat[3 * pixel + c]);
const errorsOver = await floatsOf(data.errors_over);  // 0 unless a pixel is wrong

/** The wrong pixels, the worst cluster first. Those in touching cells of 8 x 8 pixels are one cluster. */
function findClusters() {
  const side = 8, columns = Math.ceil(width / side) + 1, cells = new Map();  // the spare column keeps rows from touching
  const join = (a, b) => ({
    error: Math.max(a.error, b.error), worst: b.error > a.error ? b.worst : a.worst, count: a.count + b.count,
    left: Math.min(a.left, b.left), top: Math.min(a.top, b.top), right: Math.max(a.right, b.right), bottom: Math.max(a.bottom, b.bottom),
  });
  errorsOver.forEach((error, i) => {
    if (error === 0) return;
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
const view = {mode: "wipe", scale: 1, centre: [0, 0], showsTest: false, showsMarks: true, cluster: 0, held: null};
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
  if (view.mode === "wipe") {
    drawLayer(context, "test", split);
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
  const index = y * width + x, at = values => [...values.subarray(4 * index, 4 * index + 4)];
  const texts = (values, white) => values.map(v => String(Number(white ? (white * v).toFixed(2) : v.toPrecision(5))));
  const white = data.is_float ? undefined : 255, [reference, test] = sides.map(side => at(compared[side]));
  const difference = test.map((v, c) => v === reference[c] ? 0 : v - reference[c]);
  const inFiles = sides.filter(side => stored[side]).map(side => [`${side} as stored`, ...texts(at(stored[side]), data[side].stored.white)]);
  $("where").textContent = `Pixel ${x}, ${y}${view.held ? ", held" : ""}`;
  fillTable($("values"), [[white ? "of 255" : "", "R", "G", "B", "A"], ["reference", ...texts(reference, white)],
                          ["test", ...texts(test, white)], ["difference", ...texts(difference, white)], ...inFiles]);
  const isOver = v => errorsOver[index] !== 0 && (Number.isNaN(v) || Math.abs(v) > data.tolerance + 2e-7);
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
  if (action) action();
  else if (!arrow || event.target === $("split")) return;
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
const tolerance = data.is_float ? Number(data.tolerance.toPrecision(4)) : `${Number((255 * data.tolerance).toPrecision(4))} of 255`;
const shownAs = stretch ? [`shown from ${stretch.map(v => Number(v.toPrecision(4))).join(" (black) to ")} (white)`] : [];
$("conditions").append(...[`tolerance ${tolerance}`, ...data.conditions, ...data.notes, ...shownAs].map(text => element("li", text)));
for (const [heading, rows] of data.tables) $("tables").append(element("h2", heading), fillTable(element("table"), rows));
$("clusters").hidden = !clusters.length;
showValues([width >> 1, height >> 1]);
resize();
fit();
goToCluster(0);
new ResizeObserver(resize).observe(canvas);
addEventListener("resize", resize);  // the pixel ratio may change alone
setInterval(() => view.mode === "flicker" && update({showsTest: !view.showsTest}), 500);
document.body.dataset.ready = "true";
