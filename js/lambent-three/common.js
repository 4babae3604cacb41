// Small things that all parts of the exporter use. Vectors are arrays, and matrices are those of three.js.

// The values of three.js's constants for a material's side.
export const FRONT_SIDE = 0;
export const BACK_SIDE = 1;
export const DOUBLE_SIDE = 2;

export const range = (count) => Array.from({ length: count }, (_, i) => i);
export const clamp = (x, low = 0, high = 1) => Math.min(Math.max(x, low), high);
export const degrees = (radians) => (radians * 180) / Math.PI;
export const decodeSrgb = (x) => (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
export const encodeSrgb = (x) => (x <= 0.0031308 ? x * 12.92 : 1.055 * x ** (1 / 2.4) - 0.055);

export const scaled = (a, factor) => a.map((value) => value * factor);
export const plus = (a, b, factor = 1) => a.map((value, i) => value + b[i] * factor);
export const minus = (a, b) => plus(a, b, -1);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const unit = (a) => scaled(a, 1 / (Math.hypot(...a) || 1));
export const faceNormal = ([a, b, c]) => unit(cross(minus(b.position, a.position), minus(c.position, a.position)));
export const worldPosition = (object) => object.matrixWorld.elements.slice(12, 15);

/** All four components of a Matrix4 times (x, y, z, w). */
export function transformed({ elements: m }, [x, y, z], w = 1) {
  return [0, 1, 2, 3].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row] * w);
}

export const transformedUv = ({ elements: m }, [u, v]) => [m[0] * u + m[3] * v + m[6], m[1] * u + m[4] * v + m[7]];

/** A `warn` that starts each text with the type and name of the thing. */
export function warningOf(thing, warn) {
  return (text) => warn(`${thing.type}${thing.name ? ` "${thing.name}"` : ""} ${text}`);
}

/** Warns of each key of `losses` whose value is true. */
export function warnOfEach(losses, warn) {
  for (const [text, applies] of Object.entries(losses)) if (applies) warn(text);
}

/** Warns of each method that the thing or a subclass defines in place of the empty one of three.js. */
export function warnOfHooks(thing, methods, warn) {
  for (const method of methods) {
    let definitions = 0;
    for (let owner = thing; owner; owner = Object.getPrototypeOf(owner)) definitions += Object.hasOwn(owner, method);
    if (definitions > 1) warn(`is drawn without its ${method}`);
  }
}
