import { STATUSES } from "./error.js";
import { type Graph, TRANSFORM_FLOATS } from "./graph.js";
import type { Block, Module } from "./module.js";

const EASES = ["linear", "smooth", "inertial"] as const;
const NO_OPTIONS: PlayOptions = {};

export type Ease = (typeof EASES)[number];

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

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

/** How far a step's clips would move a character, in its own space as the step began. */
export interface RootMotion extends Vec3 {
  /** About +Y, in radians. */
  yaw: number;
  /** The share of the pose that has root motion. */
  weight: number;
}

/** One instance of a graph, in one crowd. Arrays and objects that it returns are reused by the next call. */
export class Character {
  /** Its place in its crowd, which changes if it is the last and another is removed. */
  index: number;
  readonly #module: Module;
  readonly #block: Block;
  readonly #motion: RootMotion = { x: 0, y: 0, z: 0, yaw: 0, weight: 0 };

  /** `block` is its crowd's, for results. @internal */
  constructor(readonly graph: Graph, /** @internal */ readonly id: number, index: number, block: Block) {
    this.index = index;
    this.#module = graph.module;
    this.#block = block;
  }

  /** Sets a parameter. A damped one starts to move toward the value. */
  set(name: string, value: number | boolean | Readonly<Vec3>): void {
    const module = this.#module;
    const { call, scratch } = module;
    const param = module.addressOf(name);
    if (typeof value === "boolean") {
      module.check(call.pg_set_bool(this.id, param, Number(value)));
    } else if (typeof value === "object") {
      module.view.setFloat32(scratch, value.x, true);
      module.view.setFloat32(scratch + 4, value.y, true);
      module.view.setFloat32(scratch + 8, value.z, true);
      module.check(call.pg_set_vec3(this.id, param, scratch));
    } else if ((value | 0) === value && this.graph.params.get(name) === "int") {
      module.check(call.pg_set_int(this.id, param, value));
    } else {
      module.check(call.pg_set_float(this.id, param, value));
    }
  }

  /** Where a float has got to. */
  get(name: string): number {
    const module = this.#module;
    module.check(module.call.pg_get_float(this.id, module.addressOf(name), module.scratch));
    return module.f32(module.scratch);
  }

  /** Fires a trigger. */
  fire(name: string): void {
    this.#module.check(this.#module.call.pg_fire(this.id, this.#module.addressOf(name)));
  }

  /** Plays a clip in a node of slots, and returns the number that its events have. */
  play(slots: string, clip: string, options: PlayOptions = NO_OPTIONS): number {
    const module = this.#module;
    const node = module.addressOf(slots);
    const name = module.addressOf(clip);
    const { view, scratch } = module;
    // A `PgPlayOptions` follows the result.
    view.setFloat64(scratch + 8, options.speed ?? 1, true);
    view.setFloat64(scratch + 16, options.startSeconds ?? -1, true);
    view.setFloat64(scratch + 24, options.fadeIn ?? -1, true);
    view.setFloat64(scratch + 32, options.fadeOut ?? -1, true);
    view.setFloat32(scratch + 40, options.weight ?? -1, true);
    view.setInt32(scratch + 44, EASES.indexOf(options.ease ?? "linear"), true);
    view.setUint32(scratch + 48, 0, true);
    view.setUint8(scratch + 52, options.looping ? 1 : 0);
    view.setUint8(scratch + 53, options.hold ? 1 : 0);
    return module.result(module.call.pg_play(this.id, node, name, scratch + 8, scratch));
  }

  /** Fades out what is playing in a node of slots, by default with its own fade. */
  stop(slots: string, fadeSeconds = -1): void {
    this.#module.check(this.#module.call.pg_stop(this.id, this.#module.addressOf(slots), fadeSeconds));
  }

  /** Sends a state machine to any of its states. */
  fadeTo(machine: string, state: string, seconds: number, ease: Ease = "linear"): void {
    const module = this.#module;
    module.check(module.call.pg_fade_to(this.id, module.addressOf(machine), module.addressOf(state), seconds, EASES.indexOf(ease)));
  }

  /** A machine's state, if it is running. */
  state(machine: string): string | undefined {
    const module = this.#module;
    module.check(module.call.pg_machine(this.id, module.addressOf(machine), module.scratch));
    return module.nameIn(module.scratch + 8);
  }

  /** Whether any clip has a window of this name open. */
  inWindow(name: string): boolean {
    const module = this.#module;
    return (module.result(module.call.pg_in_window(this.id, module.addressOf(name), module.scratch)) & 1) === 1;
  }

  /** Starts afresh at a phase from 0 to 1, which keeps a crowd from marching in step. */
  restart(phase: number): void {
    this.#module.check(this.#module.call.pg_restart(this.id, 0, phase));
  }

  /** Sets the speed of a named node, or of the whole graph. */
  setSpeed(speed: number, node?: string): void {
    this.#module.check(this.#module.call.pg_set_speed(this.id, node === undefined ? 0 : this.#module.addressOf(node), speed, 0));
  }

  /** Has it posed on every n-th step, or never for 0. That changes no state, event or root motion. */
  poseEvery(steps: number, glides = true): void {
    const module = this.#module;
    module.bytes.fill(0, module.scratch, module.scratch + 20);
    module.view.setInt32(module.scratch + 12, steps, true);
    module.check(module.call.pg_set_detail(this.id, module.scratch));
    module.check(module.call.pg_set_interpolation(this.id, Number(glides && steps > 1)));
  }

  /** The last step's root motion. */
  rootMotion(): Readonly<RootMotion> {
    const module = this.#module;
    const motion = this.#motion;
    module.check(module.call.pg_root_motion(this.id, module.scratch));
    motion.x = module.f32(module.scratch);
    motion.y = module.f32(module.scratch + 4);
    motion.z = module.f32(module.scratch + 8);
    motion.yaw = module.f32(module.scratch + 12);
    motion.weight = module.f32(module.scratch + 16);
    return motion;
  }

  /** Writes a joint's matrix in model space as 16 numbers, column by column, as three.js has them. */
  jointMatrix(joint: string | number, elements: number[] | Float32Array): void {
    const module = this.#module;
    module.check(module.call.pg_joint_matrix(this.id, typeof joint === "string" ? this.graph.joint(joint) : joint, module.scratch));
    for (let column = 0; column < 4; column++) {
      for (let row = 0; row < 3; row++) elements[4 * column + row] = module.f32(module.scratch + 16 * row + 4 * column);
      elements[4 * column + 3] = column === 3 ? 1 : 0;
    }
  }

  /** An array that starts with each joint's translation, quaternion and scale relative to its parent. It costs a pose. */
  localTransforms(): Float32Array {
    const count = this.graph.joints.length;
    this.#module.check(this.#module.call.pg_local_transforms(this.id, this.#block.reserve(TRANSFORM_FLOATS * count).address, count));
    return this.#block.floats;
  }

  /** An array that starts with each channel's value. */
  floats(): Float32Array {
    const count = this.graph.channels.length;
    this.#module.check(this.#module.call.pg_floats(this.id, this.#block.reserve(count).address, count));
    return this.#block.floats;
  }

  /** Its state, as a new array that any host can load. The logic form has only what the game depends on. */
  saveState(form: "full" | "logic" = "full"): Uint8Array {
    const module = this.#module;
    const block = this.#block;
    for (;;) {
      const status = module.call.pg_save_state(this.id, Number(form === "logic"), block.address, 4 * block.length, module.scratch);
      if (STATUSES[status] !== "tooSmall") {
        const length = module.result(status);
        return module.bytes.slice(block.address, block.address + length);
      }
      block.reserve(module.u32(module.scratch));
    }
  }

  /** Loads state whole or not at all. It returns what a graph that has changed since had no place for. */
  loadState(state: Uint8Array): string[] {
    const module = this.#module;
    const losses = module.lend(state, (at) => module.result(module.call.pg_load_state(this.id, at, state.length, 0, 0, module.scratch)));
    return losses === 0 ? [] : module.text(module.call.pg_last_error()).split("\n");
  }

  /** A hash of its logic, for finding desyncs. */
  checksum(): bigint {
    return this.#hash(this.#module.call.pg_checksum);
  }

  /** A hash of its pose, which is the same on every platform. */
  poseHash(): bigint {
    return this.#hash(this.#module.call.pg_pose_hash);
  }

  #hash(write: (character: number, hash: number) => number): bigint {
    this.#module.check(write(this.id, this.#module.scratch));
    return this.#module.view.getBigUint64(this.#module.scratch, true);
  }
}
