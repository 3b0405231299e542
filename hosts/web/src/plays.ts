import { checkChoice, checkFlag, checkNumber, checkOptions, orDefault } from "./checks.js";
import type { Module } from "./module.js";

/** How a fade goes. An inertial one cuts, and lets the difference die away. */
export type Ease = "linear" | "smooth" | "inertial";

/** How one clip plays. By default it plays once, with the slots' fades. */
export interface PlayOptions {
  speed?: number;
  startSeconds?: number;
  fadeIn?: number;
  fadeOut?: number;
  /** For the fades that are given here. */
  ease?: Ease;
  weight?: number;
  looping?: boolean;
  /** It holds its last frame until it is stopped. */
  hold?: boolean;
}

const EASES: readonly Ease[] = ["linear", "smooth", "inertial"];
const OPTIONS = ["speed", "startSeconds", "fadeIn", "fadeOut", "ease", "weight", "looping", "hold"];

/** Its `PgEase`. @internal */
export function easeNumber(ease: Ease = "linear"): number {
  return checkChoice("`ease`", ease, EASES);
}

/** Writes a `PgPlayOptions` at an address. @internal */
export function writePlayOptions(module: Module, at: number, options: PlayOptions): void {
  checkOptions(options, OPTIONS);
  module.call.pg_default_play_options(at);
  const { view } = module;
  view.setFloat64(at, checkNumber("`speed`", options.speed ?? 1), true);
  view.setFloat64(at + 8, orDefault("`startSeconds`", options.startSeconds), true);
  view.setFloat64(at + 16, orDefault("`fadeIn`", options.fadeIn), true);
  view.setFloat64(at + 24, orDefault("`fadeOut`", options.fadeOut), true);
  view.setFloat32(at + 32, orDefault("`weight`", options.weight), true);
  view.setUint32(at + 36, easeNumber(options.ease), true);
  view.setUint8(at + 44, Number(checkFlag("`looping`", options.looping ?? false)));
  view.setUint8(at + 45, Number(checkFlag("`hold`", options.hold ?? false)));
}
