// The controls. Each maker returns its inputs and a function that shows a value. `set(value, continues)` reports a new
// one, and whether it is part of a gesture such as a drag.
import {choice, clamp, closeMessage, element, rounded, say} from "./dom.js";
import {isSame} from "./merge.js";

const turn = {min: -180, max: 180, to: value => ((value + 180) % 360 + 360) % 360 - 180};
const sliders = {
  shininess: {min: 0, max: 11, from: x => rounded(2 ** x, 3), to: value => Math.log2(Math.max(value, 1))},
  intensity: {min: 0, max: 3},
  exposure: {min: 0, max: 4},
  density: {min: 0, max: 0.5},
  ior: {min: 1, max: 2.5},
  azimuth: turn,
  rotation: turn,
  margin: {min: -0.8, max: 2},
};

/** A range that has both its ends gives them to the slider. Any other slider has room to double the value. */
function sliderEnds({value, range: {low, high, open}}) {
  const inset = open ? 0.01 : 0;
  if (high - low <= 360) return {min: low + inset, max: high - inset};
  return {min: Math.min(2 * value, Math.max(low, 0) + inset), max: Math.max(2 * value, 1)};
}

function slider(label, min, max, set) {
  return element("input", {type: "range", min, max, step: (max - min) / 1000, ariaLabel: label,
                           oninput: event => set(Number(event.target.value), true)});
}

/** {number}, or else {problem}. A comma may stand for the point, unless it may as well divide thousands. */
function readNumber(text, {low, high, open}) {
  const plain = text.trim().replace("\u2212", "-").replace(",", "."), number = Number(plain);
  if (plain === "") return {problem: "is empty. Type a number"};
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text.trim())) return {problem: `could be ${plain} or ${plain.replace(".", "")}. Type one of those`};
  if (!/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain)) return {problem: `is "${text}", which is not a number. Type one such as 0.5`};
  if (number < low || (open && number === low)) return {problem: `must be ${open ? "above" : "at least"} ${low}. Type another number`};
  if (number > high || (open && number === high)) return {problem: `must be ${open ? "below" : "at most"} ${high}. Type another number`};
  return {number};
}

/** A text field for one number. Its `commit()` takes up what was typed and returns whether that is valid; `revert()` drops it. */
function field(label, {kind, range}, set) {
  const input = element("input", {type: "text", className: "field", ariaLabel: label, autocomplete: "off", spellcheck: false});
  let shown;
  input.show = number => {
    input.value = shown = String(rounded(number, {color: 4, vector: 9}[kind] ?? 6));
    input.ariaInvalid = null;
  };
  input.isTypedInto = () => input.value !== shown;
  input.revert = () => {
    if (input.ariaInvalid) closeMessage();
    input.show(Number(shown));
  };
  input.onchange = input.commit = () => {
    const {number, problem} = readNumber(input.value, range);
    if (!input.isTypedInto()) {
      input.revert();
    } else if (problem) {
      input.ariaInvalid = "true";
      say("problem", `The ${label} ${problem}, or press Escape for the old value.`);
      if (input === document.activeElement) input.scrollIntoView({block: "nearest"});  // the message may have covered it
    } else {
      input.show(number);
      set(number, false);
    }
    return !input.ariaInvalid;
  };
  input.onkeydown = event => {
    if (event.key === "Escape") input.revert();
    const sign = {ArrowUp: 1, ArrowDown: -1}[event.key];
    if (!sign || !input.commit()) return;
    event.preventDefault();
    const now = Number(shown), step = kind === "color" || Math.abs(now) < 2 ? 0.01 : Math.abs(now) < 20 ? 0.1 : 1;
    const next = clamp(Number((now + sign * step * (event.shiftKey ? 10 : 1)).toFixed(8)), range.low, range.high);
    if (!readNumber(String(next), range).problem) set(next, true);
  };
  return input;
}

function numberInputs(control, label, set) {
  const {min, max, from = x => rounded(x), to = value => value} = sliders[control.key] ?? sliderEnds(control);
  const range = slider(label, min, Math.max(max, to(control.value)), (x, continues) => set(from(x), continues));
  const number = field(label, control, set);
  return [[range, number], value => {
    range.value = to(value);
    number.show(value);
  }];
}

function vectorInputs(control, label, set) {
  let now = [];
  const fields = [...control.kind === "color" ? "rgb" : "xyz"].map((name, i) =>
    field(`${label} ${name}`, control, (x, continues) => set(now.map((old, k) => k === i ? x : old), continues)));
  return [fields, value => {
    value.forEach((x, i) => x === now[i] || fields[i].show(x));
    now = value;
  }];
}

/** The picker shows a colour as the image would store it. The slider scales it and keeps its hue. */
function colorInputs(control, label, set, {srgb, gamma}) {
  const encode = x => !srgb ? x ** (1 / gamma) : x <= 0.0031308 ? 12.92 * x : 1.055 * x ** (1 / 2.4) - 0.055;
  const decode = x => !srgb ? x ** gamma : x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4;
  const pick = ({target}) => set([1, 3, 5].map(at => rounded(decode(parseInt(target.value.slice(at, at + 2), 16) / 255))), true);
  const picker = element("input", {type: "color", ariaLabel: label, oninput: pick});
  const [fields, showFields] = vectorInputs(control, label, set);
  let hue = [1, 1, 1], scaled;
  const range = slider(label, 0, Math.max(1, ...control.value), (x, continues) => {
    scaled = hue.map(share => rounded(share * x));
    set(scaled, continues);
  });
  return [[picker, ...fields, range], value => {
    const top = Math.max(...value);
    if (top > 0 && value !== scaled) hue = value.map(x => x / top);
    range.value = top;
    picker.value = "#" + value.map(x => Math.round(255 * encode(clamp(x, 0, 1))).toString(16).padStart(2, "0")).join("");
    showFields(value);
  }];
}

function wordInputs(control, label, set) {
  const holder = element("div", {className: "choice", role: "group", ariaLabel: label},
                         ...control.words.map(word => element("button", {value: word}, word.replace("library:", ""))));
  return [[holder], choice(holder, word => set(word, false))];
}

/** A row for one control, with a method `show(value, isChanged)`. `reset` takes back the change. */
export function controlRow(control, set, reset, encoding) {
  const label = (control.owner === "fog" ? "fog " : "") + control.key.replaceAll("_", " ");
  const makers = {number: numberInputs, word: wordInputs, vector: vectorInputs, color: colorInputs};
  const [inputs, show] = makers[control.kind](control, label, set, encoding);
  const back = element("button", {className: "reset", title: "Back to the file's value", ariaLabel: "Reset " + label, onclick: reset}, "\u21ba");
  const row = element("div", {className: "control " + control.kind}, element("span", {title: control.path}, label), ...inputs, back);
  row.dataset.path = control.path;
  let shown;
  row.show = (value, isChanged) => {
    row.classList.toggle("changed", isChanged);
    if (!isSame(value, shown)) show(value);  // else it would undo what is being typed
    shown = value;
  };
  return row;
}

export const invalidFields = () => [...document.querySelectorAll(".field[aria-invalid=true]")];

/** Takes up what has been typed. Returns false, and says why, if a field holds no valid number. */
export function commitFields() {
  const fields = [...document.querySelectorAll(".field")];
  const invalid = fields.filter(input => !input.commit()).at(-1);
  invalid?.commit();  // a later, valid field may have cleared the message
  invalid?.focus();
  return !invalid;
}
