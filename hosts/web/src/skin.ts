import { checkWhole, isNumberArray, refuse } from "./checks.js";
import { checkGraph, type Graph } from "./graph.js";

/** The entries of a palette. */
export class Skin {
  /** How many entries it has. */
  readonly length: number;
  /** @internal */
  readonly id: number;

  /** Takes joints by their indices, or -1 for none, each with its inverse bind matrix as 16 numbers, column by column. */
  constructor(readonly graph: Graph, joints: readonly number[], inverseBinds: Float32Array | Float64Array | readonly number[]) {
    checkGraph(graph);
    if (!Array.isArray(joints)) refuse("`joints`", joints, "an array of indices");
    for (const joint of joints) checkWhole("a joint's index", joint, -1, graph.joints.length - 1);
    const { module } = graph;
    const count = (this.length = joints.length);
    if (!isNumberArray(inverseBinds) || inverseBinds.length !== 16 * count) {
      refuse("`inverseBinds`", inverseBinds, "an array of 16 numbers for each joint");
    }
    const words = new Uint32Array(13 * count);
    const rows = new Float32Array(words.buffer, 4 * count);
    words.set(joints);
    rows.forEach((_, place) => {
      rows[place] = inverseBinds[16 * Math.floor(place / 12) + 4 * (place % 4) + Math.floor((place % 12) / 4)];
    });
    const create = (at: number): number => module.call.pg_skin_create(graph.id, at, at + 4 * count, count, module.scratch);
    this.id = module.result(module.lend(new Uint8Array(words.buffer), create));
  }

  dispose(): void {
    this.graph.module.call.pg_skin_destroy(this.id);
  }
}
