import type { Character } from "./character.js";
import { PlaygraphError, STATUSES } from "./error.js";
import type { Module } from "./module.js";

/** Later releases may add kinds. */
export type EventKind = "clip" | "open" | "close" | "enter" | "exit" | "finished" | "interrupted" | "logic";

const KINDS: readonly EventKind[] = ["clip", "open", "close", "enter", "exit", "finished", "interrupted", "logic"];
/** `PG_VALUE_FLAG`. */
const FLAG = 1;

/** The size of a `PgEvent`. @internal */
export const EVENT_BYTES = 64;

/** Something that happened in the last step. One object stands for each event in turn, so keep its values and not it. */
export class GraphEvent {
  readonly #module: Module;
  #address = 0;
  #character: Character | undefined;

  /** @internal */
  constructor(module: Module) {
    this.#module = module;
  }

  /** Has it stand for the `PgEvent` at an address or, with no character, for none. @internal */
  point(address: number, character: Character | undefined): void {
    this.#address = address;
    this.#character = character;
  }

  get character(): Character {
    return this.#character ?? this.#refuseLateRead();
  }

  get kind(): EventKind {
    return KINDS[this.#module.u32(this.#at + 36)];
  }

  /** The event's, window's, state's or clip's. */
  get name(): string {
    return this.#module.nameAt(this.#module.u32(this.#at + 16));
  }

  /** The name of the node that it is from. */
  get node(): string | undefined {
    return this.#module.nameIn(this.#at + 20);
  }

  /** The name of the clip that it is from. */
  get clip(): string | undefined {
    return this.#module.nameIn(this.#at + 24);
  }

  /** The play in a slot that it is from, or 0. */
  get play(): number {
    return this.#module.u32(this.#at + 8);
  }

  /** How far into the step it happened. */
  get seconds(): number {
    return this.#module.view.getFloat64(this.#at, true);
  }

  /** How much of the pose its node had. */
  get weight(): number {
    return this.#module.f32(this.#at + 40);
  }

  /** Whether its node is fading out. */
  get isOutgoing(): boolean {
    return this.#module.bytes[this.#at + 44] === 1;
  }

  /** Whether its data has this key. */
  has(key: string): boolean {
    const status = this.#readValue(key);
    if (STATUSES[status] === "notFound") return false;
    this.#module.check(status);
    return true;
  }

  /** A value of its data. It throws for a key that it lacks. */
  value(key: string): number | boolean | string {
    const module = this.#module;
    module.check(this.#readValue(key));
    const number = module.view.getFloat64(module.scratch, true);
    return module.nameIn(module.scratch + 8) ?? (module.u32(module.scratch + 12) === FLAG ? number === 1 : number);
  }

  /** Writes a `PgValue` in the scratch memory, and returns the status. */
  #readValue(key: string): number {
    const module = this.#module;
    return module.call.pg_event_value(this.character.id, module.u32(this.#at + 32), module.addressOf(key, "key"), module.scratch);
  }

  get #at(): number {
    return this.#character ? this.#address : this.#refuseLateRead();
  }

  #refuseLateRead(): never {
    throw new PlaygraphError("handle", "an event can be read only within `onEvent`; keep its values, and not it");
  }
}
