/** What both entry points export. */

export type { Character, Ease, PlayOptions, RootMotion, Vec3 } from "./character.js";
export { Crowd, MATRIX_FLOATS, ROOT_MOTION_FLOATS } from "./crowd.js";
export type { Engine, WasmSource } from "./engine.js";
export { PlaygraphError } from "./error.js";
export type { EventKind, GraphEvent } from "./event.js";
export type { Channel, Graph, Joint, ParamType } from "./graph.js";
export { Skin } from "./skin.js";
