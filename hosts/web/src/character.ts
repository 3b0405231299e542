import type { Block } from "./block.js";
import {
  checkBytes, checkChoice, checkFlag, checkNumber, checkOptions, checkSeed, checkWhole, isNumberArray, NO_OPTIONS, orDefault, refuse,
} from "./checks.js";
import { PlaygraphError, STATUSES } from "./error.js";
import { type Graph, TRANSFORM_FLOATS } from "./graph.js";
import type { Module } from "./module.js";
import { paramOfType, setParam, type Vec3 } from "./params.js";
import { type Ease, easeNumber, type PlayOptions, writePlayOptions } from "./plays.js";

/** How much is saved. The logic form has only what states, events and root motion depend on, and is smaller. */
export type StateForm = "full" | "logic";

const STATE_FORMS: readonly StateForm[] = ["full", "logic"];
const MOST_STEPS_A_POSE = 255;
const OPTIONS = { stop: ["fadeSeconds"], fadeTo: ["ease"], poseEvery: ["glides"], saveState: ["form"] };

/** The arrays for results that a crowd's characters share. @internal */
export type CharacterBlocks = Readonly<Record<"locals" | "ownChannels" | "state", Block>>;

/** How far a step's clips would move a character, in its own space as the step began. */
export interface RootMotion extends Vec3 {
  /** About +Y, in radians. */
  yaw: number;
  /** The share of the pose that has root motion. */
  weight: number;
}

/** One instance of a graph, in one crowd. Arrays and objects that it returns are reused by the next call. */
export class Character {
  readonly graph: Graph;
  /** Its place in its crowd, or undefined once it has left that. @internal */
  place: number | undefined;
  readonly #module: Module;
  readonly #blocks: CharacterBlocks;
  readonly #motion: RootMotion = { x: 0, y: 0, z: 0, yaw: 0, weight: 0 };

  /** @internal */
  constructor(graph: Graph, /** @internal */ readonly id: number, place: number, blocks: CharacterBlocks) {
    this.graph = graph;
    this.place = place;
    this.#module = graph.module;
    this.#blocks = blocks;
  }

  /** Its place in its crowd, which changes if it is the last and another is removed. A removed character has none. */
  get index(): number {
    if (this.place === undefined) throw new PlaygraphError("handle", "the character has been destroyed");
    return this.place;
  }

  /** What chooses the draws of its `Random` nodes, and the value of `seed` in its expressions. */
  get seed(): bigint {
    return this.#read64(this.#module.call.pg_get_seed);
  }

  set seed(seed: number | bigint) {
    this.#module.check(this.#module.call.pg_set_seed(this.id, checkSeed(seed)));
  }

  /** Whether the last step posed it. */
  get wasPosed(): boolean {
    return this.#module.flag(this.#module.call.pg_was_posed(this.id, this.#module.scratch));
  }

  /** Sets a parameter. A damped one starts to move toward the value. */
  set(name: string, value: number | boolean | Readonly<Vec3>): void {
    setParam(this.graph, this.id, name, value);
  }

  /** Reads a float. For a damped one, that is where it has got to. */
  getFloat(name: string): number {
    const module = this.#module;
    module.check(module.call.pg_get_float(this.id, paramOfType(this.graph, name, "float"), module.scratch));
    return module.f32(module.scratch);
  }

  getInt(name: string): number {
    const module = this.#module;
    return module.result(module.call.pg_get_int(this.id, paramOfType(this.graph, name, "int"), module.scratch)) | 0;
  }

  getBool(name: string): boolean {
    const module = this.#module;
    return module.flag(module.call.pg_get_bool(this.id, paramOfType(this.graph, name, "bool"), module.scratch));
  }

  /** Reads a vector, as a new object. */
  getVec3(name: string): Vec3 {
    const module = this.#module;
    module.check(module.call.pg_get_vec3(this.id, paramOfType(this.graph, name, "vec3"), module.scratch));
    return { x: module.f32(module.scratch), y: module.f32(module.scratch + 4), z: module.f32(module.scratch + 8) };
  }

  /** Fires a trigger. */
  fire(name: string): void {
    this.#module.check(this.#module.call.pg_fire(this.id, paramOfType(this.graph, name, "trigger")));
  }

  /** Plays a clip in a node of slots, and returns the number that its events have. */
  play(slots: string, clip: string, options: PlayOptions = NO_OPTIONS): number {
    const module = this.#module;
    const node = module.addressOf(slots, "node of slots");
    const name = module.addressOf(clip, "clip");
    const { scratch } = module;
    writePlayOptions(module, scratch + 8, options);
    return module.result(module.call.pg_play(this.id, node, name, scratch + 8, scratch));
  }

  /** Fades out what is playing in a node of slots, by default with its own fade. */
  stop(slots: string, options: { fadeSeconds?: number } = NO_OPTIONS): void {
    const module = this.#module;
    checkOptions(options, OPTIONS.stop);
    module.check(module.call.pg_stop(this.id, module.addressOf(slots, "node of slots"), orDefault("`fadeSeconds`", options.fadeSeconds)));
  }

  /** Sends a state machine to any of its states. */
  fadeTo(machine: string, state: string, seconds: number, options: { ease?: Ease } = NO_OPTIONS): void {
    const module = this.#module;
    const node = module.addressOf(machine, "machine");
    const name = module.addressOf(state, "state");
    checkOptions(options, OPTIONS.fadeTo);
    module.check(module.call.pg_fade_to(this.id, node, name, checkNumber("`seconds`", seconds), easeNumber(options.ease)));
  }

  /** A machine's state, if it is running. */
  state(machine: string): string | undefined {
    const module = this.#module;
    module.check(module.call.pg_machine(this.id, module.addressOf(machine, "machine"), module.scratch));
    return module.nameIn(module.scratch + 8);
  }

  /** Whether any clip has a window of this name open. It throws if none of its graph's clips has such a window. */
  inWindow(name: string): boolean {
    const module = this.#module;
    return module.flag(module.call.pg_in_window(this.id, module.addressOf(name, "window"), module.scratch));
  }

  /** Starts afresh at a phase from 0 to 1, which keeps a crowd from marching in step. */
  restart(phase: number): void {
    this.#module.check(this.#module.call.pg_restart(this.id, 0, checkNumber("the phase", phase)));
  }

  /** Sets the speed of a named node or, with null, of the whole graph. */
  setSpeed(node: string | null, speed: number): void {
    const module = this.#module;
    const name = node === null ? 0 : module.addressOf(node, "node");
    module.check(module.call.pg_set_speed(this.id, name, checkNumber("the speed", speed), 0));
  }

  /**
   * Has it posed on every n-th step, or never for 0. That changes no state, event or root motion. Its matrices glide
   * between those poses unless `glides` is false. An `Animator`'s bones hold each one.
   */
  poseEvery(steps: number, options: { glides?: boolean } = NO_OPTIONS): void {
    const module = this.#module;
    checkOptions(options, OPTIONS.poseEvery);
    const glides = checkFlag("`glides`", options.glides ?? true);
    module.call.pg_default_detail(module.scratch);
    module.view.setUint32(module.scratch + 12, checkWhole("`steps`", steps, 0, MOST_STEPS_A_POSE), true);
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
  jointMatrix(joint: string | number, elements: number[] | Float32Array | Float64Array): void {
    const module = this.#module;
    if (!isNumberArray(elements) || (elements.length < 16 && !Array.isArray(elements))) {
      refuse("`elements`", elements, "an array with room for 16 numbers, such as a Matrix4's `elements`");
    }
    const index = typeof joint === "string" ? this.graph.joint(joint) : checkWhole("the joint", joint, 0, this.graph.joints.length - 1);
    module.check(module.call.pg_joint_matrix(this.id, index, module.scratch));
    for (let column = 0; column < 4; column++) {
      for (let row = 0; row < 3; row++) elements[4 * column + row] = module.f32(module.scratch + 16 * row + 4 * column);
      elements[4 * column + 3] = column === 3 ? 1 : 0;
    }
  }

  /** Each joint's translation, quaternion and scale relative to its parent, in 10 numbers. It costs a pose. */
  localTransforms(): Float32Array {
    const count = this.graph.joints.length;
    const block = this.#blocks.locals.resize(TRANSFORM_FLOATS * count);
    this.#module.check(this.#module.call.pg_local_transforms(this.id, block.address, count));
    return block.floats;
  }

  /** The value of each of its graph's `channels`. */
  channels(): Float32Array {
    const block = this.#blocks.ownChannels.resize(this.graph.channels.length);
    this.#module.check(this.#module.call.pg_channels(this.id, block.address, block.length));
    return block.floats;
  }

  /** Its state, as a new array that any host can load. */
  saveState(options: { form?: StateForm } = NO_OPTIONS): Uint8Array {
    checkOptions(options, OPTIONS.saveState);
    const form = checkChoice("`form`", options.form ?? "full", STATE_FORMS);
    const module = this.#module;
    const block = this.#blocks.state;
    for (;;) {
      const status = module.call.pg_save_state(this.id, form, block.address, 4 * block.length, module.scratch);
      if (STATUSES[status] !== "tooSmall") {
        const length = module.result(status);
        return module.bytes.slice(block.address, block.address + length);
      }
      block.resize(module.u32(module.scratch));
    }
  }

  /** Loads state whole or not at all. It returns what a graph that has changed since had no place for. */
  loadState(state: ArrayBuffer | ArrayBufferView): string[] {
    const module = this.#module;
    const { call, scratch } = module;
    const bytes = checkBytes("the state", state);
    const length = module.lend(bytes, (at) => module.result(call.pg_load_state(this.id, at, bytes.length, 0, 0, scratch)));
    return Array.from({ length }, (_, index) => module.nameAt(module.result(call.pg_state_loss(this.id, index, scratch))));
  }

  /** A hash of its logic, for finding desyncs. */
  checksum(): bigint {
    return this.#read64(this.#module.call.pg_checksum);
  }

  /** A hash of its pose, which is the same on every platform. */
  poseHash(): bigint {
    return this.#read64(this.#module.call.pg_pose_hash);
  }

  #read64(write: (character: number, result: number) => number): bigint {
    this.#module.check(write(this.id, this.#module.scratch));
    return this.#module.view.getBigUint64(this.#module.scratch, true);
  }
}
