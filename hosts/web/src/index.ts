import { Engine, instantiate, type WasmSource } from "./engine.js";

export * from "./shared.js";

/** Starts an engine that plays bundles. */
export async function start(wasm: WasmSource = new URL("./playgraph.wasm", import.meta.url)): Promise<Engine> {
  return new Engine(await instantiate(wasm));
}
