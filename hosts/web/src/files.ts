/** Getting bytes in a browser, a worker or Node. */

import { refuse } from "./checks.js";
import { PlaygraphError } from "./error.js";

interface NodeProcess {
  cwd(): string;
  getBuiltinModule(name: "node:fs/promises"): { readFile(url: URL): Promise<Uint8Array<ArrayBuffer>> };
  getBuiltinModule(name: "node:url"): { pathToFileURL(path: string): URL };
}

// Node's modules are not imported, since a bundler for the browser would go looking for them.
const globals = globalThis as { process?: NodeProcess; location?: Location; document?: Document };

/** @internal */
export function resolve(address: unknown): URL {
  if (typeof address !== "string" && !(address instanceof URL)) refuse("the address", address, "a string or a URL");
  const base = globals.document?.baseURI ?? globals.location?.href;
  if (base !== undefined || typeof address !== "string" || /^\w\w+:/.test(address)) return new URL(address, base);
  return globals.process?.getBuiltinModule("node:url").pathToFileURL(address) ?? new URL(address);
}

/** @internal */
export async function read(url: URL, request?: RequestInit): Promise<Uint8Array<ArrayBuffer>> {
  try {
    request?.signal?.throwIfAborted();
    if (url.protocol === "file:" && globals.process) {
      return await globals.process.getBuiltinModule("node:fs/promises").readFile(url);
    }
    const response = await fetch(url, request);
    if (!response.ok) throw new Error(`the server answered ${String(response.status)}`);
    // A development server answers with its page for any file that it lacks.
    if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error("the server sent a web page");
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    throw new PlaygraphError("io", `${url.href}: cannot be read: ${cause instanceof Error ? cause.message : String(cause)}`);
  }
}
