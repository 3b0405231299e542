import { Character } from "./character.js";
import { PlaygraphError, STATUSES } from "./error.js";
import { EVENT_BYTES, GraphEvent } from "./event.js";
import type { Graph } from "./graph.js";
import { Block, type Module } from "./module.js";
import type { Skin } from "./skin.js";

/** The numbers of a root motion: x, y, z, yaw and weight. */
export const ROOT_MOTION_FLOATS = 5;
/** The numbers of a palette's entry: the top three rows of its matrix. */
export const MATRIX_FLOATS = 12;

/**
 * Characters that are stepped together. Arrays have them in the order of `characters`. One that is returned lies in the
 * engine's memory, may be longer than its contents, and is good until the next call.
 */
export class Crowd {
  /** Called for each event after a step. It may change characters, and may not step. */
  onEvent: ((event: GraphEvent) => void) | undefined;
  readonly #module: Module;
  readonly #id: number;
  readonly #characters: Character[] = [];
  readonly #byId = new Map<number, Character>();
  readonly #results: Block;
  readonly #events: Block;
  readonly #palettes: Block;
  #event: GraphEvent | undefined;

  /** An empty crowd, whose characters are of `graph` unless `spawn` is given another. */
  constructor(readonly graph: Graph) {
    const module = (this.#module = graph.module);
    this.#id = module.result(module.call.pg_crowd_create(0, module.scratch));
    [this.#results, this.#events, this.#palettes] = [new Block(module), new Block(module), new Block(module)];
  }

  get characters(): readonly Character[] {
    return this.#characters;
  }

  /** Adds a character at its end. */
  spawn(graph = this.graph): Character {
    const module = this.#sameEngine(graph);
    const id = module.result(module.call.pg_character_create(this.#id, graph.id, module.scratch));
    const character = new Character(graph, id, this.#characters.length, this.#results);
    this.#characters.push(character);
    this.#byId.set(id, character);
    return character;
  }

  /** Destroys a character. The last moves into its place. */
  remove(character: Character): void {
    if (this.#characters[character.index] !== character) throw new PlaygraphError("handle", "the character is not in this crowd");
    this.#module.check(this.#module.call.pg_character_destroy(character.id));
    const last = this.#characters.pop() ?? character;
    if (last !== character) this.#characters[(last.index = character.index)] = last;
    this.#byId.delete(character.id);
  }

  /** Sets parameters from a row for each character, with a number for each name, or three for a vector. */
  set(names: readonly string[], values: Float32Array): void {
    const module = this.#module;
    const { address } = this.#results.reserve(names.length + values.length);
    for (let column = 0; column < names.length; column++) {
      const name = module.addressOf(names[column]);
      module.view.setUint32(address + 4 * column, name, true);
    }
    this.#results.floats.set(values, names.length);
    module.check(module.call.pg_crowd_set(this.#id, address, names.length, address + 4 * names.length, values.length));
  }

  /** Advances and poses every character. */
  step(seconds: number): void {
    this.#module.check(this.#module.call.pg_crowd_step(this.#id, seconds));
    this.#sendEvents();
  }

  /** The first half of a step: clocks, transitions, events and root motion. A server needs no more. */
  advance(seconds: number): void {
    this.#module.check(this.#module.call.pg_crowd_advance(this.#id, seconds));
    this.#sendEvents();
  }

  /** The second half of a step: the matrices. */
  pose(): void {
    this.#module.check(this.#module.call.pg_crowd_pose(this.#id));
  }

  /** Every character's root motion. */
  rootMotions(): Float32Array {
    const count = this.#characters.length;
    const { address } = this.#results.reserve(ROOT_MOTION_FLOATS * count);
    this.#module.check(this.#module.call.pg_crowd_root_motions(this.#id, address, count));
    return this.#results.floats;
  }

  /** A row for each character, with a number for each of the graph's channels. */
  floats(): Float32Array {
    const width = Math.max(this.graph.channels.length, 1);
    const { address, length } = this.#results.reserve(width * this.#characters.length);
    this.#module.check(this.#module.call.pg_crowd_floats(this.#id, width, address, length));
    return this.#results.floats;
  }

  /** Every character's palette, in an array of at least `leastLength`. */
  palettes(skin: Skin, leastLength = 0): Float32Array {
    const count = skin.length * this.#characters.length;
    const { address } = this.#palettes.reserve(Math.max(MATRIX_FLOATS * count, leastLength));
    this.#module.check(this.#sameEngine(skin.graph).call.pg_crowd_palettes(this.#id, skin.id, address, count));
    return this.#palettes.floats;
  }

  /** What `palettes` last wrote, in an array that is good again after other calls. */
  get lastPalettes(): Float32Array {
    return this.#palettes.floats;
  }

  /** Destroys it and its characters. */
  dispose(): void {
    this.#module.call.pg_crowd_destroy(this.#id);
    for (const block of [this.#results, this.#events, this.#palettes]) block.free();
    this.#characters.length = 0;
    this.#byId.clear();
  }

  #sameEngine(graph: Graph): Module {
    if (graph.module !== this.#module) throw new PlaygraphError("handle", "the graph is from another engine");
    return this.#module;
  }

  #sendEvents(): void {
    if (!this.onEvent) return;
    const module = this.#module;
    const events = this.#events;
    const status = module.call.pg_crowd_events(this.#id, events.address, (4 * events.length) / EVENT_BYTES, module.scratch);
    if (STATUSES[status] === "tooSmall") {
      events.reserve((2 * module.u32(module.scratch) * EVENT_BYTES) / 4);
      this.#sendEvents();
      return;
    }
    const count = module.result(status);
    // A listener may remove characters, or dispose of the crowd.
    for (let index = 0; index < count && events.length > 0; index++) {
      const address = events.address + index * EVENT_BYTES;
      const character = this.#byId.get(module.u32(address + 28));
      if (!character) continue;
      const event = (this.#event ??= new GraphEvent(module, character));
      event.address = address;
      event.character = character;
      this.#tell(event);
    }
  }

  // The listener is read afresh for each event, since it may have replaced or removed itself.
  #tell(event: GraphEvent): void {
    this.onEvent?.(event);
  }
}
