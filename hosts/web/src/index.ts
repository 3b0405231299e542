import { Engine, instantiate, type StartOptions } from "./engine.js";

export * from "./shared.js";

/** Starts an engine that plays bundles. */
export async function start(options: StartOptions = {}): Promise<Engine> {
  return new Engine(await instantiate(options, new URL("./playgraph.wasm", import.meta.url)));
}
