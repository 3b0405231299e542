import { Engine, instantiate, type WasmSource } from "./engine.js";
import type { Graph } from "./graph.js";

export * from "./shared.js";

/** An engine that also reads graph files, glTF, VRM and BVH. */
export class SourceEngine extends Engine {
  /** Makes a first graph for a model that is one file, as `playgraph new` does. `text` is its graph file. */
  starterGraph(name: string, model: ArrayBuffer | Uint8Array): { graph: Graph; text: string } {
    const { module } = this;
    const bytes = model instanceof Uint8Array ? model : new Uint8Array(model);
    let text = "";
    const graph = this.loadWith(name, (path) => (path === name ? bytes : undefined), (path) => {
      const status = module.call.web_starter_graph(this.loader, path, module.scratch, module.scratch + 4);
      if (status === 0) text = module.text(module.u32(module.scratch + 4));
      return status;
    });
    return { graph, text };
  }
}

/** Starts an engine that reads sources as well as bundles. It is a larger download. */
export async function start(wasm: WasmSource = new URL("./sources.wasm", import.meta.url)): Promise<SourceEngine> {
  return new SourceEngine(await instantiate(wasm));
}
