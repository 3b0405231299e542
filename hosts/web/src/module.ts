/** One instance of the WebAssembly: its memory, its strings and its errors. */

import { refuse } from "./checks.js";
import { PlaygraphError, STATUSES } from "./error.js";
import type { Exports } from "./exports.js";

/** Enough for any struct of playgraph.h that this package passes, after a result. */
const SCRATCH_BYTES = 256;

/** @internal */
export class Module {
  /** Where the library gets its files, while a load is running. */
  openFile: ((path: string) => Uint8Array | undefined) | undefined;
  /** Room for one call's small arguments and results. */
  readonly scratch: number;
  #view: DataView;
  #bytes: Uint8Array;
  // Each name is converted once in each direction, which is why a frame makes no garbage.
  readonly #addresses = new Map<string, number>();
  readonly #names = new Map<number, string>();

  private constructor(readonly call: Exports) {
    this.#view = new DataView(call.memory.buffer);
    this.#bytes = new Uint8Array(call.memory.buffer);
    this.scratch = this.allocate(SCRATCH_BYTES);
    call.web_start();
  }

  static async instantiate(compiled: WebAssembly.Module): Promise<Module> {
    const host = {
      open_file(path: number, length: number): number {
        const file = module.openFile?.(module.text(path));
        if (!file) return 0;
        const address = module.copyIn(file);
        module.view.setUint32(length, file.length, true);
        return address;
      },
      panicked(message: number): never {
        throw new PlaygraphError("panic", module.text(message));
      },
    };
    const instance = await WebAssembly.instantiate(compiled, { host });
    const module: Module = new Module(instance.exports as unknown as Exports);
    return module;
  }

  /** Views die whenever the memory grows, so take this afresh after each call. */
  get view(): DataView {
    this.#renewViews();
    return this.#view;
  }

  get bytes(): Uint8Array {
    this.#renewViews();
    return this.#bytes;
  }

  #renewViews(): void {
    if (this.#bytes.length > 0) return;
    this.#bytes = new Uint8Array(this.call.memory.buffer);
    this.#view = new DataView(this.call.memory.buffer);
  }

  u32(address: number): number {
    return this.view.getUint32(address, true);
  }

  f32(address: number): number {
    return this.view.getFloat32(address, true);
  }

  check(status: number): void {
    if (status !== 0) throw new PlaygraphError(STATUSES[status] ?? "invalid", this.text(this.call.pg_last_error()));
  }

  /** Checks a call that has written a number in the scratch memory, and returns that. */
  result(status: number): number {
    this.check(status);
    return this.u32(this.scratch);
  }

  /** Checks a call that has written a flag in the scratch memory, and returns that. */
  flag(status: number): boolean {
    this.check(status);
    return this.bytes[this.scratch] === 1;
  }

  allocate(length: number): number {
    const address = length < 2 ** 31 ? this.call.web_alloc(length) >>> 0 : 0;
    if (address === 0) throw new PlaygraphError("limit", `there is no memory for ${String(length)} bytes`);
    return address;
  }

  copyIn(bytes: Uint8Array): number {
    const address = this.allocate(bytes.length);
    this.bytes.set(bytes, address);
    return address;
  }

  /** Lends `use` a copy of some bytes. */
  lend<T>(bytes: Uint8Array, use: (address: number) => T): T {
    const address = this.copyIn(bytes);
    try {
      return use(address);
    } finally {
      this.call.web_free(address, bytes.length);
    }
  }

  text(address: number): string {
    const start = address >>> 0;
    return new TextDecoder().decode(this.bytes.subarray(start, this.bytes.indexOf(0, start)));
  }

  /** A name that the library has returned, which never moves. */
  nameAt(address: number): string {
    let name = this.#names.get(address);
    if (name === undefined) this.#names.set(address, (name = this.text(address)));
    return name;
  }

  /** The name that a struct's field points to, or undefined for null. */
  nameIn(field: number): string | undefined {
    const address = this.u32(field);
    return address === 0 ? undefined : this.nameAt(address);
  }

  /** A name to give the library. `what` says whose it is, for an error. */
  addressOf(name: string, what: string): number {
    return this.#addresses.get(name) ?? this.#encode(name, what);
  }

  #encode(name: unknown, what: string): number {
    if (typeof name !== "string" || name.includes("\0")) refuse(`the ${what}`, name, "a name");
    const address = this.copyIn(new TextEncoder().encode(`${name}\0`));
    this.#addresses.set(name, address);
    return address;
  }
}
