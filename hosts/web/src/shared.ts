/** What both entry points export. */

export type { Character, RootMotion, StateForm } from "./character.js";
export { Crowd, MATRIX_FLOATS, ROOT_MOTION_FLOATS, type SpawnOptions } from "./crowd.js";
export type { Engine, FetchOptions, StartOptions } from "./engine.js";
export { PlaygraphError, type Status } from "./error.js";
export type { EventKind, GraphEvent } from "./event.js";
export type { Channel, Graph, Joint, ParamType } from "./graph.js";
export type { Limits, LoadOptions } from "./loader.js";
export type { Vec3 } from "./params.js";
export type { Ease, PlayOptions } from "./plays.js";
export { Skin } from "./skin.js";
