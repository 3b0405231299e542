import { Bone, Object3D, Vector3 } from "three";

import type { Character } from "../character.js";
import { checkInstance, checkNumber, checkOptions } from "../checks.js";
import { Crowd } from "../crowd.js";
import type { GraphEvent } from "../event.js";
import { type Graph, TRANSFORM_FLOATS } from "../graph.js";
import { type BindOptions, checkGraphAndModel, findJoints, type LoadedModel, meshesOf, morphChannels } from "./binding.js";

/** How far from rest a value has to be to count as animated. It allows for the clips' compression. */
const AT_REST = 1e-3;
const move = new Vector3();

/** How many animators each graph has had. Each has a crowd to itself, whose own count would give them all one seed. */
const animatorCounts = new WeakMap<Graph, number>();

export interface AnimatorOptions extends BindOptions {
  /** A copy of the model's scene from `SkeletonUtils.clone`, to animate in its place. */
  root?: Object3D;
  /** By default, the number of animators that have been made of the graph before. */
  seed?: number | bigint;
}

interface Morph {
  influences: number[];
  target: number;
  channel: number;
  isAnimated: boolean;
}

/**
 * Takes the place of an `AnimationMixer`: it runs one character, and writes its bones and morph weights. A prop or
 * a morph weight is the game's to set until the graph first moves it.
 */
export class Animator {
  /** For its parameters, slots and state. */
  readonly character: Character;
  /** The object that it animates. */
  readonly root: Object3D;
  /** What `update` multiplies its time by. */
  timeScale = 1;
  /** Whether `update` moves `root` by the root motion. */
  appliesRootMotion = false;
  readonly #crowd: Crowd;
  readonly #joints: (Object3D | undefined)[];
  readonly #isAnimated: boolean[];
  readonly #morphs: Morph[];

  constructor(graph: Graph, model: LoadedModel, options: AnimatorOptions = {}) {
    checkGraphAndModel(graph, model);
    checkOptions(options, ["root", "seed", "allowsMismatch"]);
    const earlier = animatorCounts.get(graph) ?? 0;
    const { root = model.scene, seed = earlier } = options;
    this.root = root;
    this.#joints = findJoints(graph, model, root, options);
    this.#isAnimated = this.#joints.map((object) => object instanceof Bone);
    this.#morphs = meshesOf(root).flatMap((mesh) => {
      const influences = mesh.morphTargetInfluences ?? [];
      return morphChannels(graph, this.#joints, mesh).map((channel, target) => ({ influences, target, channel, isAnimated: false }));
    });
    this.#crowd = new Crowd(graph);
    this.character = this.#crowd.spawn({ seed });
    animatorCounts.set(graph, earlier + 1);
  }

  /** Called for each event, within `update`. */
  get onEvent(): ((event: GraphEvent) => void) | undefined {
    return this.#crowd.onEvent;
  }

  set onEvent(listener: ((event: GraphEvent) => void) | undefined) {
    this.#crowd.onEvent = listener;
  }

  update(seconds: number): void {
    this.#crowd.step(checkNumber("`seconds`", seconds) * this.timeScale);
    // A listener may have disposed of it.
    if (this.#crowd.size === 0) return;
    if (this.character.wasPosed) {
      this.#writeJoints();
      this.#writeMorphs();
    }
    if (this.appliesRootMotion) this.moveByRootMotion(this.root);
  }

  /** Moves an object by the last `update`'s root motion, such as a group that holds `root`. */
  moveByRootMotion(object: Object3D): void {
    checkInstance("the object", object, Object3D, "an Object3D");
    const motion = this.character.rootMotion();
    object.position.add(move.copy(motion).multiply(object.scale).applyQuaternion(object.quaternion));
    if (motion.yaw !== 0) object.rotateY(motion.yaw);
  }

  /** Frees its character. The model stays as it was last posed. */
  dispose(): void {
    this.#crowd.dispose();
  }

  #writeJoints(): void {
    const locals = this.character.localTransforms();
    for (let joint = 0; joint < this.#joints.length; joint++) {
      const object = this.#joints[joint];
      const { rest } = this.character.graph.joints[joint];
      const at = TRANSFORM_FLOATS * joint;
      for (let place = 0; place < TRANSFORM_FLOATS && !this.#isAnimated[joint]; place++) {
        this.#isAnimated[joint] = Math.abs(locals[at + place] - rest[place]) > AT_REST;
      }
      if (!object || !this.#isAnimated[joint]) continue;
      object.position.fromArray(locals, at);
      object.quaternion.fromArray(locals, at + 3);
      object.scale.fromArray(locals, at + 7);
    }
  }

  #writeMorphs(): void {
    if (this.#morphs.length === 0) return;
    const floats = this.character.channels();
    for (const morph of this.#morphs) {
      morph.isAnimated ||= Math.abs(floats[morph.channel] - this.character.graph.channels[morph.channel].rest) > AT_REST;
      if (morph.isAnimated) morph.influences[morph.target] = floats[morph.channel];
    }
  }
}
