export { Animator, type AnimatorOptions } from "./animator.js";
export type { BindOptions, LoadedModel } from "./binding.js";
export { InstancedCrowd, type InstancedCrowdOptions, type InstanceOptions } from "./instanced.js";
