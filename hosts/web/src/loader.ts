import { checkFlag, checkOptions, checkWhole, orDefault } from "./checks.js";
import type { Module } from "./module.js";

/** The most that a load accepts. The manual's page on limits has their meanings and defaults. */
export interface Limits {
  clipSeconds?: number;
  fileBytes?: number;
  textBytes?: number;
  decodedBytes?: number;
  joints?: number;
  keys?: number;
  nodes?: number;
  nesting?: number;
  includes?: number;
  events?: number;
}

export interface LoadOptions {
  limits?: Limits;
  /** A job that the engine lacks shows its first input, with a warning, and is no error. */
  passUnknownJobs?: boolean;
  /** A model's buffers may lie outside its folder. */
  buffersAnywhere?: boolean;
}

/** The keys of `LoadOptions`. @internal */
export const LOAD_OPTIONS = ["limits", "passUnknownJobs", "buffersAnywhere"];
/** The fields of a `PgLimits` after its first, in their order. */
const COUNTS = ["fileBytes", "textBytes", "decodedBytes", "joints", "keys", "nodes", "nesting", "includes", "events"] as const;
const LIMITS_BYTES = 112;

/** Returns the handle of a new loader. @internal */
export function createLoader(module: Module, { limits = {}, passUnknownJobs = false, buffersAnywhere = false }: LoadOptions): number {
  checkOptions(limits, ["clipSeconds", ...COUNTS]);
  const at = module.scratch + 8;
  module.bytes.fill(0, at, at + LIMITS_BYTES);
  module.view.setFloat64(at, Math.max(orDefault("`clipSeconds`", limits.clipSeconds), 0), true);
  COUNTS.forEach((name, place) => {
    if (limits[name] !== undefined) module.view.setUint32(at + 8 + 4 * place, checkWhole(`\`${name}\``, limits[name], 1, 2 ** 32 - 1), true);
  });
  const [passes, isAnywhere] = [checkFlag("`passUnknownJobs`", passUnknownJobs), checkFlag("`buffersAnywhere`", buffersAnywhere)];
  return module.result(module.call.web_loader_create(at, Number(passes), Number(isAnywhere), module.scratch));
}
