// Checks on arguments, since WebAssembly would quietly turn anything into a number. None makes garbage unless it fails.

import { PlaygraphError } from "./error.js";

/** The default for any options. @internal */
export const NO_OPTIONS = {};

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  const type = (value.constructor as { name: string } | undefined)?.name ?? "Object";
  const length = "length" in value && typeof value.length === "number" ? ` of ${String(value.length)}` : "";
  return `${/^[AEIO]/.test(type) ? "an" : "a"} ${type}${length}`;
}

/** @internal */
export function refuse(what: string, value: unknown, wanted: string): never {
  throw new PlaygraphError("invalid", `${what} is ${describe(value)}; it must be ${wanted}`);
}

/** The library checks its range. @internal */
export function checkNumber(what: string, value: unknown): number {
  return typeof value === "number" ? value : refuse(what, value, "a number");
}

/** The library takes a negative number for its default, so none may be given as a value. @internal */
export function orDefault(what: string, value: unknown): number {
  if (value === undefined) return -1;
  return typeof value === "number" && value >= 0 ? value : refuse(what, value, "a number, 0 or more");
}

/** @internal */
export function checkWhole(what: string, value: unknown, least: number, most: number): number {
  const isGood = typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
  return isGood ? value : refuse(what, value, `a whole number from ${String(least)} to ${String(most)}`);
}

/** @internal */
export function checkFlag(what: string, value: unknown): boolean {
  return typeof value === "boolean" ? value : refuse(what, value, "true or false");
}

/** Returns its place among the choices. @internal */
export function checkChoice(what: string, value: string, choices: readonly string[]): number {
  const place = choices.indexOf(value);
  return place >= 0 ? place : refuse(what, value, `one of "${choices.join('", "')}"`);
}

/** @internal */
export function checkSeed(seed: unknown): bigint {
  if (typeof seed === "bigint" && BigInt.asUintN(64, seed) === seed) return seed;
  return BigInt(checkWhole("the seed", seed, 0, Number.MAX_SAFE_INTEGER));
}

/** Refuses what is no plain object, and a key that is misspelt. @internal */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (options === NO_OPTIONS) return;
  if (typeof options !== "object" || options === null || Object.getPrototypeOf(options) !== Object.prototype) {
    refuse("`options`", options, `an object such as \`{ ${known.join(", ")} }\``);
  }
  for (const key in options) {
    if (!known.includes(key)) throw new PlaygraphError("invalid", `no option \`${key}\`; known: \`${known.join("`, `")}\``);
  }
}

/** @internal */
export function checkBytes(what: string, bytes: unknown): Uint8Array {
  if (bytes instanceof Uint8Array) return bytes;
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return refuse(what, bytes, "an ArrayBuffer or a Uint8Array");
}

/** Whether it is an array or a typed array of floats. @internal */
export function isNumberArray(value: unknown): boolean {
  return value instanceof Float32Array || value instanceof Float64Array || Array.isArray(value);
}

/** For an instance of one of this package's classes, or of three.js's. @internal */
export function checkInstance(what: string, value: unknown, type: abstract new (...args: never[]) => unknown, wanted: string): void {
  if (!(value instanceof type)) refuse(what, value, wanted);
}
