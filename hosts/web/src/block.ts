import type { Module } from "./module.js";

/** An array of floats in a module's memory. It keeps its room when it shrinks. @internal */
export class Block {
  address = 0;
  #length = 0;
  #capacity = 0;
  #floats = new Float32Array(0);

  constructor(private readonly module: Module) {}

  /** Gives it so many floats. What it held is lost if that takes more room than it has ever had. */
  resize(length: number): this {
    if (length > this.#capacity) {
      this.free();
      this.address = this.module.allocate(4 * length);
      this.#capacity = length;
    }
    this.#length = length;
    return this;
  }

  get length(): number {
    return this.#length;
  }

  /** A view has no length once the memory has grown, and so is made again then too. */
  get floats(): Float32Array<ArrayBuffer> {
    if (this.#floats.length !== this.#length) {
      this.#floats = new Float32Array(this.module.call.memory.buffer, this.address, this.#length);
    }
    return this.#floats;
  }

  free(): void {
    if (this.address !== 0) this.module.call.web_free(this.address, 4 * this.#capacity);
    this.address = this.#length = this.#capacity = 0;
    this.#floats = new Float32Array(0);
  }
}
