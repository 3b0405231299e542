/** One palette for all of a model's meshes, and a box for each of its entries. */

import { Box3, Matrix4, type Mesh, type Object3D, SkinnedMesh, Vector3 } from "three";

import { MATRIX_FLOATS } from "../crowd.js";

const corner = new Vector3();

/** @internal */
export class Palette {
  readonly joints: number[] = [];
  readonly inverseBinds: number[] = [];
  /** The vertices that each entry pulls on, as far as morph weights of up to 1 take them. */
  readonly #boxes: Box3[] = [];
  readonly #firsts = new Map<string, number>();

  constructor(private readonly root: Object3D, private readonly objects: (Object3D | undefined)[]) {}

  /** Returns the mesh's first entry. */
  add(mesh: Mesh): number {
    const entries = mesh instanceof SkinnedMesh
      ? mesh.skeleton.bones.map((bone, index) => this.#entry(bone, mesh.skeleton.boneInverses[index].clone().multiply(mesh.bindMatrix)))
      : [this.#entry(mesh, new Matrix4())];
    const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
    const key = JSON.stringify(entries);
    const first = this.#firsts.get(key) ?? this.joints.length;
    if (first === this.joints.length) {
      this.#firsts.set(key, first);
      for (const { joint, matrix } of entries) {
        this.joints.push(joint);
        this.inverseBinds.push(...matrix.elements);
        this.#boxes.push(new Box3());
      }
    }
    for (let vertex = 0; vertex < position.count; vertex++) {
      const box = reach(mesh, vertex);
      if (!(mesh instanceof SkinnedMesh)) this.#boxes[first].union(box);
      for (let pull = 0; pull < 4 && mesh instanceof SkinnedMesh; pull++) {
        if (skinWeight.getComponent(vertex, pull) > 0) this.#boxes.at(first + skinIndex.getComponent(vertex, pull))?.union(box);
      }
    }
    return first;
  }

  /** A box in model space that holds every vertex, for the palette that begins at `start`. */
  bounds(palettes: Float32Array, start: number, target: Box3): Box3 {
    target.makeEmpty();
    for (let entry = 0; entry < this.#boxes.length; entry++) {
      const box = this.#boxes[entry];
      if (box.isEmpty()) continue;
      for (let axis = 0; axis < 3; axis++) {
        const row = start + MATRIX_FLOATS * entry + 4 * axis;
        let least = palettes[row + 3];
        let most = least;
        for (let column = 0; column < 3; column++) {
          const low = palettes[row + column] * box.min.getComponent(column);
          const high = palettes[row + column] * box.max.getComponent(column);
          least += Math.min(low, high);
          most += Math.max(low, high);
        }
        target.min.setComponent(axis, Math.min(least, target.min.getComponent(axis)));
        target.max.setComponent(axis, Math.max(most, target.max.getComponent(axis)));
      }
    }
    return target;
  }

  /** An object that is no joint follows the nearest one above it, if any, and `matrix` takes in the way there. */
  #entry(object: Object3D, matrix: Matrix4): { joint: number; matrix: Matrix4 } {
    const joint = this.objects.indexOf(object);
    if (joint >= 0 || object === this.root || !object.parent) return { joint, matrix };
    if (object.matrixAutoUpdate) object.updateMatrix();
    return this.#entry(object.parent, matrix.premultiply(object.matrix));
  }
}

const reached = new Box3();

/** Everywhere that a mesh's morph targets may take a vertex. The box is reused. */
function reach({ geometry }: Mesh, vertex: number): Box3 {
  const { position } = geometry.attributes;
  reached.max.copy(reached.min.fromBufferAttribute(position, vertex));
  for (const target of geometry.morphAttributes.position ?? []) {
    corner.fromBufferAttribute(target, vertex);
    for (let axis = 0; axis < 3; axis++) {
      const by = corner.getComponent(axis) - (geometry.morphTargetsRelative ? 0 : position.getComponent(vertex, axis));
      const end = by < 0 ? reached.min : reached.max;
      end.setComponent(axis, end.getComponent(axis) + by);
    }
  }
  return reached;
}
