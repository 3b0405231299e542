/** The crowd round the hero. Each member walks in its own ring, and holds a torch. */

import type { Graph } from "playgraph";
import { InstancedCrowd, type LoadedModel } from "playgraph/three";
import { CapsuleGeometry, Color, InstancedMesh, Matrix4, MeshBasicMaterial } from "three";

const NEAREST = 4;
const INPUTS = ["speed"];
const matrix = new Matrix4();

export class Extras extends InstancedCrowd {
  readonly #speeds: Float32Array;
  readonly #angles: Float32Array;
  readonly #torches: InstancedMesh;

  constructor(graph: Graph, model: LoadedModel, count: number) {
    super(graph, model, { capacity: count });
    this.#speeds = Float32Array.from({ length: count }, (_, index) => [1.5, 0, 3.5, 1.5, 2.5][index % 5]);
    this.#angles = Float32Array.from({ length: count }, (_, index) => 2.4 * index);
    for (let index = 0; index < count; index++) {
      this.spawn().restart((0.618 * index) % 1);
      this.setColorAt(index, new Color().setHSL(0.618 * index, 0.8, 0.7));
    }
    for (const mesh of this.meshes) mesh.castShadow = true;
    this.#torches = new InstancedMesh(new CapsuleGeometry(0.04, 0.2, 2, 6), new MeshBasicMaterial({ color: 0xffc933 }), count);
    this.#torches.frustumCulled = false;
    this.add(this.#torches);
  }

  override update(seconds: number): void {
    this.crowd.set(INPUTS, this.#speeds);
    for (const character of this.crowd.characters) {
      const { index } = character;
      const radius = NEAREST + 0.9 * Math.sqrt(index);
      const angle = (this.#angles[index] += (this.#speeds[index] * seconds) / radius);
      this.setMatrixAt(index, matrix.makeRotationY(angle).setPosition(-radius * Math.cos(angle), 0, radius * Math.sin(angle)));
      if (Math.random() < seconds / 8) character.play("gesture", "wave");
    }
    super.update(seconds);
    for (const { index } of this.crowd.characters) this.#torches.setMatrixAt(index, this.getSocketAt(index, "hand.R", matrix));
    this.#torches.instanceMatrix.needsUpdate = true;
  }
}
