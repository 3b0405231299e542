import { checkInstance } from "./checks.js";
import type { Module } from "./module.js";

/** The numbers of a transform: a translation, a quaternion and a scale. @internal */
export const TRANSFORM_FLOATS = 10;
const NONE = 0xffffffff;
const PARAM_TYPES: readonly ParamType[] = ["float", "int", "bool", "vec3", "trigger"];

/** Later releases may add types. */
export type ParamType = "float" | "int" | "bool" | "vec3" | "trigger";

/** A joint of a rig. Parents come before their children. */
export interface Joint {
  readonly name: string;
  readonly parent: number | undefined;
  /** Its index among the nodes of the model's file. */
  readonly fileNode: number | undefined;
  /** Relative to its parent: a translation, a quaternion and a scale, in 10 numbers. */
  readonly rest: readonly number[];
}

/** A morph weight or a named curve. */
export interface Channel {
  readonly name: string;
  /** For a morph weight, the joint that holds its mesh, whose channels are in its targets' order. */
  readonly joint: number | undefined;
  readonly rest: number;
}

/** A checked graph with its rig and clips. Its characters outlive it. */
export class Graph {
  readonly joints: readonly Joint[];
  readonly channels: readonly Channel[];
  readonly params: ReadonlyMap<string, ParamType>;
  /** Each clip's length in seconds. */
  readonly clips: ReadonlyMap<string, number>;
  /** What loading found odd. */
  readonly warnings: readonly string[];
  readonly #indices: ReadonlyMap<string, number>;

  /** @internal */
  constructor(/** @internal */ readonly module: Module, /** @internal */ readonly id: number) {
    const { call, scratch: at } = module;
    module.check(call.pg_graph_counts(id, at));
    // The fields of a `PgCounts`: joints, channels, parameters, clips, meshes and warnings.
    const counts = [0, 1, 2, 3, 4, 5].map((field) => module.u32(at + 4 * field));
    const name = (offset: number): string => module.nameAt(module.u32(at + offset));
    const index = (offset: number): number | undefined => (module.u32(at + offset) === NONE ? undefined : module.u32(at + offset));
    const list = <T>(field: number, describe: (graph: number, index: number, out: number) => number, item: () => T): T[] =>
      Array.from({ length: counts[field] }, (_, place) => {
        module.check(describe(id, place, at));
        return item();
      });

    const rest = (): number[] => Array.from({ length: TRANSFORM_FLOATS }, (_, place) => module.f32(at + 12 + 4 * place));
    this.joints = list(0, call.pg_graph_joint, () => ({ name: name(0), parent: index(4), fileNode: index(8), rest: rest() }));
    this.channels = list(1, call.pg_graph_channel, () => ({ name: name(0), joint: index(4), rest: module.f32(at + 8) }));
    this.params = new Map(list(2, call.pg_graph_param, () => [name(0), PARAM_TYPES[module.u32(at + 4)]]));
    this.clips = new Map(list(3, call.pg_graph_clip, () => [name(8), module.view.getFloat64(at, true)]));
    this.warnings = list(5, call.pg_graph_warning, () => name(0));
    this.#indices = new Map(this.joints.map((joint, place) => [joint.name, place]));
  }

  /** A joint's index. If there is none of that name, the error has the nearest. */
  joint(name: string): number {
    const { module } = this;
    return this.#indices.get(name) ?? module.result(module.call.pg_graph_find_joint(this.id, module.addressOf(name, "joint"), module.scratch));
  }

  /** Frees its memory, once its characters have gone too. */
  dispose(): void {
    this.module.call.pg_graph_destroy(this.id);
  }
}

/** @internal */
export function checkGraph(graph: unknown): void {
  checkInstance("the graph", graph, Graph, "what `await engine.load(..)` gives");
}
