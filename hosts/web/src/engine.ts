import { checkBytes, checkOptions, NO_OPTIONS } from "./checks.js";
import { read, resolve } from "./files.js";
import { Graph } from "./graph.js";
import { createLoader, LOAD_OPTIONS, type LoadOptions } from "./loader.js";
import { Module } from "./module.js";

export interface StartOptions {
  /** Where the WebAssembly is, or the WebAssembly itself, if it is not beside the package's code. */
  wasm?: string | URL | BufferSource | WebAssembly.Module;
}

export interface FetchOptions extends LoadOptions {
  /** Passed to `fetch` for each file, as for headers or a `signal`. */
  request?: RequestInit;
}

/** Gives the library a file by its path, if that is at hand. */
type OpenFile = (path: string) => Uint8Array | undefined;

/** @internal */
export async function instantiate(options: StartOptions, besideCode: URL): Promise<Module> {
  checkOptions(options, ["wasm"]);
  const { wasm = besideCode } = options;
  if (wasm instanceof WebAssembly.Module) return Module.instantiate(wasm);
  const bytes = typeof wasm === "string" || (wasm as unknown) instanceof URL ? await read(resolve(wasm)) : checkBytes("`wasm`", wasm).slice();
  return Module.instantiate(await WebAssembly.compile(bytes));
}

/** One instance of the library. A page or a worker needs only one. */
export class Engine {
  /** The loader for loads with no options, which share what they have in common. */
  readonly #loader: number;

  /** @internal */
  constructor(/** @internal */ protected readonly module: Module) {
    this.#loader = createLoader(module, NO_OPTIONS);
  }

  /** Fetches and loads a bundle or, with the engine of `playgraph/sources`, a graph file with all that it names. */
  async load(address: string | URL, options: FetchOptions = NO_OPTIONS): Promise<Graph> {
    checkOptions(options, [...LOAD_OPTIONS, "request"]);
    const { request, ...loadOptions } = options;
    const url = resolve(address);
    const name = decodeURIComponent(url.pathname.slice(url.pathname.lastIndexOf("/") + 1)) || "graph";
    const files = new Map([[name, await read(url, request)]]);
    // The library cannot wait for a file. So each attempt notes those that it lacks, and the next has them.
    for (;;) {
      const wanted = new Set<string>();
      try {
        return this.#open(name, loadOptions, (path) => files.get(path) ?? void wanted.add(path));
      } catch (error) {
        if (wanted.size === 0) throw error;
      }
      const beside = (path: string): URL => new URL(path.split("/").map(encodeURIComponent).join("/"), url);
      await Promise.all([...wanted].map(async (path) => files.set(path, await read(beside(path), request))));
    }
  }

  /** Loads a bundle that is at hand. */
  loadBytes(bundle: ArrayBuffer | ArrayBufferView, options: LoadOptions = NO_OPTIONS): Graph {
    const bytes = checkBytes("the bundle", bundle);
    return this.#open("the bundle", options, () => bytes);
  }

  #open(name: string, options: LoadOptions, openFile: OpenFile): Graph {
    return this.loadWith(name, options, openFile, (loader, path) => this.module.call.pg_graph_load(loader, path, this.module.scratch));
  }

  /** `load` is given a loader and the address of `name`, and writes a graph's handle in the scratch memory. @internal */
  protected loadWith(name: string, options: LoadOptions, openFile: OpenFile, load: (loader: number, path: number) => number): Graph {
    checkOptions(options, LOAD_OPTIONS);
    const { module } = this;
    const loader = Object.keys(options).length === 0 ? this.#loader : createLoader(module, options);
    module.openFile = openFile;
    try {
      return new Graph(module, module.result(module.lend(new TextEncoder().encode(`${name}\0`), (path) => load(loader, path))));
    } finally {
      module.openFile = undefined;
      if (loader !== this.#loader) module.call.pg_loader_destroy(loader);
    }
  }
}
