import { checkBytes, refuse } from "./checks.js";
import { Engine, instantiate, type StartOptions } from "./engine.js";
import type { Graph } from "./graph.js";
import type { LoadOptions } from "./loader.js";

export * from "./shared.js";

/** An engine that also reads graph files, glTF, VRM and BVH. */
export class SourceEngine extends Engine {
  /** Makes a first graph for a model that is one file, as `playgraph new` does. `text` is its graph file. */
  starterGraph(name: string, model: ArrayBuffer | ArrayBufferView, options: LoadOptions = {}): { graph: Graph; text: string } {
    const { module } = this;
    if (typeof name !== "string") refuse("the name", name, "that of the model's file");
    const bytes = checkBytes("the model", model);
    let text = "";
    const graph = this.loadWith(name, options, (path) => (path === name ? bytes : undefined), (loader, path) => {
      const status = module.call.web_starter_graph(loader, path, module.scratch, module.scratch + 4);
      if (status === 0) text = module.text(module.u32(module.scratch + 4));
      return status;
    });
    return { graph, text };
  }
}

/** Starts an engine that reads sources as well as bundles. It is a larger download. */
export async function start(options: StartOptions = {}): Promise<SourceEngine> {
  return new SourceEngine(await instantiate(options, new URL("./sources.wasm", import.meta.url)));
}
