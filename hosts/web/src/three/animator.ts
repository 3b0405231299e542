import { Bone, type Object3D, Vector3 } from "three";

import type { Character } from "../character.js";
import { Crowd } from "../crowd.js";
import type { GraphEvent } from "../event.js";
import { type Graph, TRANSFORM_FLOATS } from "../graph.js";
import { findJoints, type LoadedModel, meshesOf, morphChannels } from "./binding.js";

/** How far from rest a value has to be to count as animated. It allows for the clips' compression. */
const AT_REST = 1e-3;
const move = new Vector3();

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
  /** What `update` multiplies its time by. */
  timeScale = 1;
  /** What `update` moves by the root motion, if anything. */
  rootMotionTarget: Object3D | undefined;
  readonly #crowd: Crowd;
  readonly #joints: (Object3D | undefined)[];
  readonly #isAnimated: boolean[];
  readonly #morphs: Morph[];

  /** Animates the model's scene, or `root` if that is a clone of it from `SkeletonUtils.clone`. */
  constructor(graph: Graph, model: LoadedModel, readonly root: Object3D = model.scene) {
    this.#joints = findJoints(graph, model, root);
    this.#isAnimated = this.#joints.map((object) => object instanceof Bone);
    this.#morphs = meshesOf(root).flatMap((mesh) => {
      const influences = mesh.morphTargetInfluences ?? [];
      return morphChannels(graph, this.#joints, mesh).map((channel, target) => ({ influences, target, channel, isAnimated: false }));
    });
    this.#crowd = new Crowd(graph);
    this.character = this.#crowd.spawn();
  }

  /** Called for each event, within `update`. */
  get onEvent(): ((event: GraphEvent) => void) | undefined {
    return this.#crowd.onEvent;
  }

  set onEvent(listener: ((event: GraphEvent) => void) | undefined) {
    this.#crowd.onEvent = listener;
  }

  update(seconds: number): void {
    this.#crowd.step(seconds * this.timeScale);
    // A listener may have disposed of it.
    if (this.#crowd.characters.length === 0) return;
    this.#writeJoints();
    this.#writeMorphs();
    const target = this.rootMotionTarget;
    if (target) {
      const motion = this.character.rootMotion();
      target.position.add(move.copy(motion).multiply(target.scale).applyQuaternion(target.quaternion));
      if (motion.yaw !== 0) target.rotateY(motion.yaw);
    }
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
    const floats = this.character.floats();
    for (const morph of this.#morphs) {
      morph.isAnimated ||= Math.abs(floats[morph.channel] - this.character.graph.channels[morph.channel].rest) > AT_REST;
      if (morph.isAnimated) morph.influences[morph.target] = floats[morph.channel];
    }
  }
}
