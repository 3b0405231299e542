import { refuse } from "./checks.js";
import { PlaygraphError } from "./error.js";
import type { Graph, ParamType } from "./graph.js";

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

const WANTED: Record<ParamType, string> = {
  float: "a number",
  int: "a whole number of 32 bits",
  bool: "true or false",
  vec3: "an object with the numbers x, y and z",
  trigger: "left out, since it is a trigger: call `fire`",
};

function isVec3(value: unknown): value is Vec3 {
  const vector = value as Partial<Record<keyof Vec3, unknown>> | null | undefined;
  return typeof vector?.x === "number" && typeof vector.y === "number" && typeof vector.z === "number";
}

/** Sets a character's parameter by the function for its type. @internal */
export function setParam(graph: Graph, character: number, name: string, value: unknown): void {
  const { module } = graph;
  const { call, scratch } = module;
  const param = module.addressOf(name, "parameter");
  const type = graph.params.get(name);
  if (type === undefined) {
    // The library refuses it, with the nearest name.
    module.check(call.pg_get_float(character, param, scratch));
  } else if (type === "float" && typeof value === "number") {
    module.check(call.pg_set_float(character, param, value));
  } else if (type === "int" && typeof value === "number" && (value | 0) === value) {
    module.check(call.pg_set_int(character, param, value));
  } else if (type === "bool" && typeof value === "boolean") {
    module.check(call.pg_set_bool(character, param, Number(value)));
  } else if (type === "vec3" && isVec3(value)) {
    module.view.setFloat32(scratch, value.x, true);
    module.view.setFloat32(scratch + 4, value.y, true);
    module.view.setFloat32(scratch + 8, value.z, true);
    module.check(call.pg_set_vec3(character, param, scratch));
  } else {
    refuse(`the value for parameter \`${name}\``, value, WANTED[type]);
  }
}

/** The address of a parameter's name, unless it is of another type. The library refuses one that is unknown. @internal */
export function paramOfType(graph: Graph, name: string, wanted: ParamType): number {
  const type = graph.params.get(name) ?? wanted;
  if (type === wanted) return graph.module.addressOf(name, "parameter");
  const method = { float: "getFloat", int: "getInt", bool: "getBool", vec3: "getVec3", trigger: "fire" }[type];
  const wayOut = wanted === "trigger" ? "set" : method;
  throw new PlaygraphError("invalid", `parameter \`${name}\` is of type "${type}"; call \`${wayOut}\``);
}
