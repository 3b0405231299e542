import { read, resolve } from "./files.js";
import { Graph } from "./graph.js";
import { Module } from "./module.js";

/** Where the WebAssembly is, or the WebAssembly itself, if it is not beside the package's code. */
export type WasmSource = string | URL | BufferSource | WebAssembly.Module;

/** @internal */
export async function instantiate(source: WasmSource): Promise<Module> {
  if (source instanceof WebAssembly.Module) return Module.instantiate(source);
  const bytes = typeof source === "string" || source instanceof URL ? await read(resolve(source)) : source;
  return Module.instantiate(await WebAssembly.compile(bytes));
}

/** One instance of the library. A page or a worker needs only one. */
export class Engine {
  /** @internal */
  protected readonly loader: number;

  /** @internal */
  constructor(/** @internal */ protected readonly module: Module) {
    this.loader = module.result(module.call.web_start(module.scratch));
  }

  /** Fetches and loads a bundle or, with the engine of `playgraph/sources`, a graph file with all that it names. */
  async load(address: string | URL): Promise<Graph> {
    const url = resolve(address);
    const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1)) || "graph";
    const files = new Map([[name, await read(url)]]);
    // The library cannot wait for a file. So each attempt notes those that it lacks, and the next has them.
    for (;;) {
      const wanted = new Set<string>();
      try {
        return this.#open(name, (path) => files.get(path) ?? void wanted.add(path));
      } catch (error) {
        if (wanted.size === 0) throw error;
      }
      const beside = (path: string): URL => new URL(path.split("/").map(encodeURIComponent).join("/"), url);
      await Promise.all([...wanted].map(async (path) => files.set(path, await read(beside(path)))));
    }
  }

  /** Loads a bundle that is at hand. */
  loadBytes(bundle: ArrayBuffer | Uint8Array): Graph {
    return this.#open("the bundle", () => (bundle instanceof Uint8Array ? bundle : new Uint8Array(bundle)));
  }

  #open(name: string, openFile: (path: string) => Uint8Array | undefined): Graph {
    return this.loadWith(name, openFile, (path) => this.module.call.pg_graph_load(this.loader, path, this.module.scratch));
  }

  /** `load` is given the address of `name`, and writes a graph's handle in the scratch memory. @internal */
  protected loadWith(name: string, openFile: (path: string) => Uint8Array | undefined, load: (path: number) => number): Graph {
    const { module } = this;
    module.openFile = openFile;
    try {
      return new Graph(module, module.result(module.lend(new TextEncoder().encode(`${name}\0`), load)));
    } finally {
      module.openFile = undefined;
    }
  }
}
