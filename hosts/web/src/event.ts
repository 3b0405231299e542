import type { Character } from "./character.js";
import { STATUSES } from "./error.js";
import type { Module } from "./module.js";

const KINDS = ["clip", "open", "close", "enter", "exit", "finished", "interrupted", "logic"] as const;

/** The size of a `PgEvent`. @internal */
export const EVENT_BYTES = 48;

export type EventKind = (typeof KINDS)[number];

/** Something that happened in the last step. One object stands for each event in turn, so keep its values and not it. */
export class GraphEvent {
  /** @internal */
  address = 0;

  /** @internal */
  constructor(/** @internal */ private readonly module: Module, public character: Character) {}

  get kind(): EventKind {
    return KINDS[this.module.u32(this.address + 36)];
  }

  /** The event's, window's, state's or clip's. */
  get name(): string {
    return this.module.nameAt(this.module.u32(this.address + 16));
  }

  /** The name of the node that it is from. */
  get node(): string | undefined {
    return this.module.nameIn(this.address + 20);
  }

  /** The name of the clip that it is from. */
  get clip(): string | undefined {
    return this.module.nameIn(this.address + 24);
  }

  /** The play in a slot that it is from, or 0. */
  get play(): number {
    return this.module.u32(this.address + 8);
  }

  /** How far into the step it happened. */
  get seconds(): number {
    return this.module.view.getFloat64(this.address, true);
  }

  /** How much of the pose its node had. */
  get weight(): number {
    return this.module.f32(this.address + 40);
  }

  /** Whether its node is fading out. */
  get isOutgoing(): boolean {
    return this.module.bytes[this.address + 44] === 1;
  }

  /** A value of its data. A flag is 0 or 1. */
  value(key: string): number | string | undefined {
    const { module } = this;
    const { scratch } = module;
    const index = module.u32(this.address + 32);
    const status = module.call.pg_event_value(this.character.id, index, module.addressOf(key), scratch, scratch + 8);
    if (STATUSES[status] === "notFound") return undefined;
    module.check(status);
    return module.nameIn(scratch + 8) ?? module.view.getFloat64(scratch, true);
  }
}
