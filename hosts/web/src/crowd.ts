import { Block } from "./block.js";
import { Character } from "./character.js";
import { checkInstance, checkNumber, checkOptions, checkSeed, isNumberArray, NO_OPTIONS, refuse } from "./checks.js";
import { PlaygraphError, STATUSES } from "./error.js";
import { EVENT_BYTES, GraphEvent } from "./event.js";
import { checkGraph, type Graph } from "./graph.js";
import type { Module } from "./module.js";
import { Skin } from "./skin.js";

/** The numbers of a root motion: x, y, z, yaw and weight. */
export const ROOT_MOTION_FLOATS = 5;
/** The numbers of a palette's entry: the top three rows of its matrix. */
export const MATRIX_FLOATS = 12;

/** Each kind of result has its own, so that reading one leaves the others as they were. */
const BLOCKS = ["inputs", "events", "motions", "channels", "palettes", "locals", "ownChannels", "state"] as const;

export interface SpawnOptions {
  /** By default, the crowd's. */
  graph?: Graph;
  /** By default, the number of characters that the crowd has spawned before. */
  seed?: number | bigint;
}

/** What keeps something for each of a crowd's characters, and so has to hear of each that comes or goes. @internal */
export interface Roster {
  /** Throws if there may be no more characters of this graph. */
  admit(graph: Graph): void;
  added(index: number): void;
  /** The one that was last has moved to `index`. */
  removed(index: number): void;
}

/**
 * Characters that are stepped together. Arrays have them in the order of `characters`. One that is returned lies in the
 * engine's memory, and is good until the next call.
 */
export class Crowd {
  /** Called for each event after a step. It may change, spawn and remove characters, and may not step this crowd. */
  onEvent: ((event: GraphEvent) => void) | undefined;
  /** @internal */
  roster: Roster | undefined;
  readonly #module: Module;
  readonly #id: number;
  readonly #characters: Character[] = [];
  /** A copy of that list for the game, made when it is asked for. */
  #listed: readonly Character[] | undefined;
  readonly #byId = new Map<number, Character>();
  readonly #blocks: Record<(typeof BLOCKS)[number], Block>;
  readonly #event: GraphEvent;
  #isSendingEvents = false;

  /** An empty crowd, whose characters are of `graph` unless `spawn` is given another. */
  constructor(readonly graph: Graph) {
    checkGraph(graph);
    const module = (this.#module = graph.module);
    this.#id = module.result(module.call.pg_crowd_create(0, module.scratch));
    this.#blocks = Object.fromEntries(BLOCKS.map((name) => [name, new Block(module)])) as Record<(typeof BLOCKS)[number], Block>;
    this.#event = new GraphEvent(module);
  }

  /** How many characters it has. */
  get size(): number {
    return this.#characters.length;
  }

  /** Its characters as they are now. The array never changes, so a loop over it may spawn and remove. */
  get characters(): readonly Character[] {
    return (this.#listed ??= Object.freeze([...this.#characters]));
  }

  /** The character at an index that is known to be good. Unlike `characters`, it never copies. @internal */
  at(index: number): Character {
    return this.#characters[index];
  }

  /** Adds a character at its end. */
  spawn(options: SpawnOptions = NO_OPTIONS): Character {
    checkOptions(options, ["graph", "seed"]);
    const { graph = this.graph } = options;
    const seed = options.seed === undefined ? undefined : checkSeed(options.seed);
    checkGraph(graph);
    const module = this.#sameEngine(graph);
    this.roster?.admit(graph);
    const id = module.result(module.call.pg_character_create(this.#id, graph.id, module.scratch));
    const character = new Character(graph, id, this.size, this.#blocks);
    if (seed !== undefined) character.seed = seed;
    this.#characters.push(character);
    this.#listed = undefined;
    this.#byId.set(id, character);
    this.roster?.added(character.index);
    return character;
  }

  /** Destroys a character. The last moves into its place. */
  remove(character: Character): void {
    checkInstance("the character", character, Character, "one that `spawn` gave");
    const { place } = character;
    if (place === undefined || this.#characters[place] !== character) {
      throw new PlaygraphError("handle", "the character is not in this crowd");
    }
    this.#module.check(this.#module.call.pg_character_destroy(character.id));
    const last = this.#characters.pop() ?? character;
    if (last !== character) this.#characters[(last.place = place)] = last;
    character.place = this.#listed = undefined;
    this.#byId.delete(character.id);
    this.roster?.removed(place);
  }

  /** Sets parameters from a row for each character, with a number for each name, or three for a vector. */
  set(names: readonly string[], values: Float32Array | Float64Array | readonly number[]): void {
    if (!(names instanceof Array)) refuse("`names`", names, 'an array of names, such as ["speed"]');
    if (!isNumberArray(values)) refuse("`values`", values, "an array with a row of numbers for each character");
    const module = this.#module;
    const block = this.#blocks.inputs.resize(names.length + values.length);
    for (let column = 0; column < names.length; column++) {
      const name = module.addressOf(names[column], "parameter");
      module.view.setUint32(block.address + 4 * column, name, true);
    }
    block.floats.set(values, names.length);
    module.check(module.call.pg_crowd_set(this.#id, block.address, names.length, block.address + 4 * names.length, values.length));
  }

  /** Advances and poses every character. */
  step(seconds: number): void {
    this.#checkMayStep();
    this.#module.check(this.#module.call.pg_crowd_step(this.#id, checkNumber("`seconds`", seconds)));
    this.#sendEvents();
  }

  /** The first half of a step: clocks, transitions, events and root motion. A server needs no more. */
  advance(seconds: number): void {
    this.#checkMayStep();
    this.#module.check(this.#module.call.pg_crowd_advance(this.#id, checkNumber("`seconds`", seconds)));
    this.#sendEvents();
  }

  /** The second half of a step: the matrices. */
  pose(): void {
    this.#module.check(this.#module.call.pg_crowd_pose(this.#id));
  }

  /** Every character's root motion. */
  rootMotions(): Float32Array {
    const block = this.#blocks.motions.resize(ROOT_MOTION_FLOATS * this.size);
    this.#module.check(this.#module.call.pg_crowd_root_motions(this.#id, block.address, this.size));
    return block.floats;
  }

  /** A row for each character, with a number for each of the graph's `channels`. */
  channels(): Float32Array {
    const width = this.graph.channels.length;
    const block = this.#blocks.channels.resize(width * this.size);
    if (width > 0) this.#module.check(this.#module.call.pg_crowd_channels(this.#id, width, block.address, block.length));
    return block.floats;
  }

  /** Every character's palette. */
  palettes(skin: Skin): Float32Array {
    checkInstance("the skin", skin, Skin, "a Skin");
    return this.writePalettes(skin, this.#blocks.palettes.resize(MATRIX_FLOATS * skin.length * this.size));
  }

  /** Writes them at the start of a block that has room. @internal */
  writePalettes(skin: Skin, block: Block): Float32Array {
    this.#module.check(this.#sameEngine(skin.graph).call.pg_crowd_palettes(this.#id, skin.id, block.address, skin.length * this.size));
    return block.floats;
  }

  /** Destroys it and its characters. */
  dispose(): void {
    this.#module.call.pg_crowd_destroy(this.#id);
    for (const block of Object.values(this.#blocks)) block.free();
    for (const character of this.#characters.splice(0)) character.place = undefined;
    this.#listed = undefined;
    this.#byId.clear();
    this.#event.point(0, undefined);
  }

  #sameEngine(graph: Graph): Module {
    if (graph.module !== this.#module) throw new PlaygraphError("handle", "the graph is from another engine");
    return this.#module;
  }

  #checkMayStep(): void {
    if (this.#isSendingEvents) throw new PlaygraphError("busy", "a crowd cannot be stepped within its own `onEvent`");
  }

  /** Writes the last step's events in their block, and returns how many there are. */
  #listEvents(): number {
    const module = this.#module;
    const { events } = this.#blocks;
    for (;;) {
      const status = module.call.pg_crowd_events(this.#id, events.address, (4 * events.length) / EVENT_BYTES, module.scratch);
      if (STATUSES[status] !== "tooSmall") return module.result(status);
      events.resize((2 * module.u32(module.scratch) * EVENT_BYTES) / 4);
    }
  }

  #sendEvents(): void {
    if (!this.onEvent) return;
    const count = this.#listEvents();
    const { events } = this.#blocks;
    this.#isSendingEvents = true;
    try {
      // A listener may remove characters, or dispose of the crowd.
      for (let index = 0; index < count && events.length > 0; index++) this.#send(events.address + index * EVENT_BYTES);
    } finally {
      this.#isSendingEvents = false;
      this.#event.point(0, undefined);
    }
  }

  #send(address: number): void {
    const character = this.#byId.get(this.#module.u32(address + 28));
    this.#event.point(address, character);
    // The listener is read afresh for each event, since it may have replaced or removed itself.
    if (character) this.onEvent?.(this.#event);
  }
}
