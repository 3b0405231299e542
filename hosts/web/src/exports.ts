type Status = number;
/** An address in the module's memory. */
type At = number;
type Handle = number;

/** The functions of playgraph.h that this package calls. The build leaves every other one out of the WebAssembly. @internal */
export interface Exports {
  memory: WebAssembly.Memory;
  web_alloc: (length: number) => At;
  web_free: (bytes: At, length: number) => void;
  web_start: () => void;
  web_loader_create: (limits: At, passUnknownJobs: number, buffersAnywhere: number, loader: At) => Status;
  /** Only the module that reads sources has it. */
  web_starter_graph: (loader: Handle, path: At, graph: At, text: At) => Status;
  pg_last_error: () => At;
  pg_loader_destroy: (loader: Handle) => Status;
  /** A struct that C returns is written at an address. */
  pg_default_play_options: (options: At) => void;
  pg_default_detail: (detail: At) => void;
  pg_graph_load: (loader: Handle, path: At, graph: At) => Status;
  pg_graph_destroy: (graph: Handle) => Status;
  pg_graph_counts: (graph: Handle, counts: At) => Status;
  pg_graph_joint: (graph: Handle, index: number, joint: At) => Status;
  pg_graph_find_joint: (graph: Handle, name: At, index: At) => Status;
  pg_graph_channel: (graph: Handle, index: number, channel: At) => Status;
  pg_graph_param: (graph: Handle, index: number, param: At) => Status;
  pg_graph_clip: (graph: Handle, index: number, clip: At) => Status;
  pg_graph_warning: (graph: Handle, index: number, warning: At) => Status;
  pg_crowd_create: (threads: At, crowd: At) => Status;
  pg_crowd_destroy: (crowd: Handle) => Status;
  pg_crowd_set: (crowd: Handle, names: At, nameCount: number, values: At, valueCount: number) => Status;
  pg_crowd_step: (crowd: Handle, seconds: number) => Status;
  pg_crowd_advance: (crowd: Handle, seconds: number) => Status;
  pg_crowd_pose: (crowd: Handle) => Status;
  pg_crowd_events: (crowd: Handle, events: At, room: number, count: At) => Status;
  pg_crowd_root_motions: (crowd: Handle, motions: At, room: number) => Status;
  pg_crowd_channels: (crowd: Handle, width: number, values: At, room: number) => Status;
  pg_crowd_palettes: (crowd: Handle, skin: Handle, palettes: At, room: number) => Status;
  pg_event_value: (character: Handle, index: number, key: At, value: At) => Status;
  pg_character_create: (crowd: Handle, graph: Handle, character: At) => Status;
  pg_character_destroy: (character: Handle) => Status;
  pg_set_float: (character: Handle, name: At, value: number) => Status;
  pg_set_int: (character: Handle, name: At, value: number) => Status;
  pg_set_bool: (character: Handle, name: At, value: number) => Status;
  pg_set_vec3: (character: Handle, name: At, value: At) => Status;
  pg_get_float: (character: Handle, name: At, value: At) => Status;
  pg_get_int: (character: Handle, name: At, value: At) => Status;
  pg_get_bool: (character: Handle, name: At, value: At) => Status;
  pg_get_vec3: (character: Handle, name: At, value: At) => Status;
  pg_set_seed: (character: Handle, seed: bigint) => Status;
  pg_get_seed: (character: Handle, seed: At) => Status;
  pg_fire: (character: Handle, name: At) => Status;
  pg_play: (character: Handle, slots: At, clip: At, options: At, play: At) => Status;
  pg_stop: (character: Handle, slots: At, fadeSeconds: number) => Status;
  pg_machine: (character: Handle, name: At, machine: At) => Status;
  pg_fade_to: (character: Handle, machine: At, state: At, seconds: number, ease: number) => Status;
  pg_in_window: (character: Handle, name: At, isOpen: At) => Status;
  pg_restart: (character: Handle, node: At, phase: number) => Status;
  pg_set_speed: (character: Handle, node: At, speed: number, expression: At) => Status;
  pg_set_detail: (character: Handle, detail: At) => Status;
  pg_set_interpolation: (character: Handle, interpolates: number) => Status;
  pg_was_posed: (character: Handle, wasPosed: At) => Status;
  pg_root_motion: (character: Handle, motion: At) => Status;
  pg_joint_matrix: (character: Handle, joint: number, matrix: At) => Status;
  pg_local_transforms: (character: Handle, transforms: At, room: number) => Status;
  pg_channels: (character: Handle, values: At, room: number) => Status;
  pg_save_state: (character: Handle, form: number, bytes: At, room: number, length: At) => Status;
  pg_load_state: (character: Handle, bytes: At, length: number, packs: At, packCount: number, lossCount: At) => Status;
  pg_state_loss: (character: Handle, index: number, loss: At) => Status;
  pg_checksum: (character: Handle, hash: At) => Status;
  pg_pose_hash: (character: Handle, hash: At) => Status;
  pg_skin_create: (graph: Handle, joints: At, inverseBinds: At, count: number, skin: At) => Status;
  pg_skin_destroy: (skin: Handle) => Status;
}
