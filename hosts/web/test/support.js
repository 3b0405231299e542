// The tests run in a new project that has installed the package. `.ci/web` puts their files in its `public` folder.

import { readFileSync } from "node:fs";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export const inRepository = (path) => `${process.env.REPOSITORY}/${path}`;
export const text = (path) => readFileSync(inRepository(path), "utf8");

/** What `assert.throws` is to find. */
export const refusal = (status, message) => ({ name: "PlaygraphError", status, message });

export function loadModel(path) {
  return new GLTFLoader().parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}
