// Runs this crate's WebAssembly build. It offers one import, so a module that needs any other glue fails to start.
import { readFileSync, writeSync } from "node:fs";

const write = (text, length) => writeSync(1, new Uint8Array(instance.exports.memory.buffer, text, length));
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host: { write } });
process.exitCode = instance.exports.main(0, 0);
