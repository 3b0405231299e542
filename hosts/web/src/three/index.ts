export { Animator } from "./animator.js";
export type { LoadedModel } from "./binding.js";
export { InstancedCrowd } from "./instanced.js";
