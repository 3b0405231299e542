import {
  Box3, type BufferGeometry, Color, DataTexture, DynamicDrawUsage, FloatType, Group, InstancedBufferAttribute, InstancedMesh, type Material,
  Matrix4, type Mesh, MeshDepthMaterial, MeshDistanceMaterial, type Object3D, RedFormat, RGBAFormat, SkinnedMesh,
} from "three";

import { Block } from "../block.js";
import { Character } from "../character.js";
import { checkInstance, checkOptions, checkWhole } from "../checks.js";
import { Crowd, MATRIX_FLOATS, ROOT_MOTION_FLOATS } from "../crowd.js";
import { PlaygraphError } from "../error.js";
import type { Graph } from "../graph.js";
import { Skin } from "../skin.js";
import { type BindOptions, checkGraphAndModel, findJoints, type LoadedModel, morphChannels, meshesOf } from "./binding.js";
import { Palette } from "./palette.js";
import { skinFromTexture, TEXTURE_WIDTH } from "./shader.js";

const IDENTITY = new Matrix4();
const [place, other] = [new Matrix4(), new Matrix4()];

/** A bound on mistakes. The size of the GPU's textures sets the real limit. */
const MOST_CAPACITY = 2 ** 20;

export interface InstancedCrowdOptions extends BindOptions {
  /** The most characters that it can have. */
  capacity: number;
}

export interface InstanceOptions {
  /** Where it stands, in the crowd's space. */
  matrix?: Matrix4;
  /** By default, the number of characters that the crowd has spawned before. */
  seed?: number | bigint;
}

/** A mesh with morph targets: their channels, and its weights for each instance after one for the base shape. */
interface Morphed {
  channels: number[];
  weights: Float32Array;
  texture: DataTexture;
  isRelative: boolean;
}

/** three.js turns a mirrored object's triangles round by its matrix. A crowd has that in its palettes. */
function reversed(geometry: BufferGeometry): BufferGeometry {
  const { index, attributes } = geometry;
  const corner = (_: unknown, place: number): number => {
    const opposite = place + 2 - 2 * (place % 3);
    return index?.getX(opposite) ?? opposite;
  };
  return geometry.clone().setIndex(Array.from({ length: index?.count ?? attributes.position.count }, corner));
}

/**
 * Many characters of one model, with no bones: one draw call for each of its meshes, skinned from a texture of palettes.
 * It needs `WebGLRenderer`. Methods that end in `At` take a character's `index`.
 */
export class InstancedCrowd extends Group {
  /** For its characters, its events, and setting parameters for all at once. */
  readonly crowd: Crowd;
  /** The most characters that it can have. */
  readonly capacity: number;
  /** One for each of the model's visible meshes, with copies of its materials. */
  readonly meshes: readonly InstancedMesh[];
  /** Whether `update` moves each instance by its root motion. */
  appliesRootMotion = false;
  readonly #matrices: InstancedBufferAttribute;
  /** Made when the first is set, since they need another shader. */
  #colors: InstancedBufferAttribute | undefined;
  readonly #palette: Palette;
  readonly #skin: Skin;
  /** The texture's contents, in the engine's memory. */
  readonly #palettes: Block;
  /** Whether a character has been spawned since those were written. */
  #lacksPalettes = false;
  readonly #texture: DataTexture;
  readonly #morphed: Morphed[] = [];
  /** What it has made, and has to dispose of. */
  readonly #owned: { dispose(): void }[] = [];

  /** An empty crowd. It does not change the model. */
  constructor(graph: Graph, model: LoadedModel, options: InstancedCrowdOptions) {
    super();
    checkGraphAndModel(graph, model);
    checkOptions(options, ["capacity", "allowsMismatch"]);
    const capacity = (this.capacity = checkWhole("`capacity`", options.capacity, 0, MOST_CAPACITY));
    const joints = findJoints(graph, model, model.scene, options);
    const palette = (this.#palette = new Palette(model.scene, joints));
    const isShown = (mesh: Mesh): boolean => {
      let { visible } = mesh;
      mesh.traverseAncestors((above) => (visible &&= above.visible || above === model.scene));
      return visible;
    };
    model.scene.updateWorldMatrix(true, true);
    const isMirrored = (mesh: Mesh): boolean => mesh.matrixWorld.determinant() * model.scene.matrixWorld.determinant() < 0;
    const sources = meshesOf(model.scene).filter(isShown).map((mesh) => ({ mesh, first: palette.add(mesh) }));
    if (sources.length === 0) throw new PlaygraphError("invalid", "the model has no visible mesh");
    this.#skin = new Skin(graph, palette.joints, palette.inverseBinds);
    this.crowd = new Crowd(graph);
    this.crowd.roster = { admit: this.#admit.bind(this), added: this.#added.bind(this), removed: this.#removed.bind(this) };
    const rows = Math.max(Math.ceil((3 * this.#skin.length * capacity) / TEXTURE_WIDTH), 1);
    this.#palettes = new Block(graph.module).resize(4 * TEXTURE_WIDTH * rows);
    this.#texture = new DataTexture(null, TEXTURE_WIDTH, rows, RGBAFormat, FloatType);
    this.#matrices = new InstancedBufferAttribute(new Float32Array(16 * capacity), 16).setUsage(DynamicDrawUsage);
    this.#owned.push(this.#skin, this.crowd, this.#texture);
    this.meshes = sources.map(({ mesh, first }) => this.#instance(mesh, first, morphChannels(graph, joints, mesh), isMirrored(mesh)));
    this.add(...this.meshes);
    this.#show();
  }

  /** Adds a character, which shows from the next `update`. */
  spawn(options: InstanceOptions = {}): Character {
    checkOptions(options, ["matrix", "seed"]);
    const { matrix = IDENTITY, seed } = options;
    checkInstance("`matrix`", matrix, Matrix4, "a Matrix4");
    const character = this.crowd.spawn({ seed });
    this.setMatrixAt(character.index, matrix);
    return character;
  }

  /** Destroys a character. The last moves into its place. */
  despawn(character: Character): void {
    this.crowd.remove(character);
  }

  /** Removes child objects, as for any group. A character is not one: `despawn` it. */
  override remove(...objects: Object3D[]): this {
    if (objects.some((object) => object instanceof Character)) {
      throw new PlaygraphError("invalid", "`remove` takes child objects; call `despawn` for a character");
    }
    return super.remove(...objects);
  }

  /** It throws, since its characters cannot be shared. */
  override clone(): never {
    throw new PlaygraphError("invalid", "an InstancedCrowd cannot be cloned; make another of the same graph and model");
  }

  /** Tints a character. */
  setColorAt(index: number, color: Color): void {
    this.#checkIndex(index);
    checkInstance("the color", color, Color, "a Color");
    const colors = (this.#colors ??= new InstancedBufferAttribute(new Float32Array(3 * this.capacity).fill(1), 3));
    colors.setXYZ(index, color.r, color.g, color.b).needsUpdate = true;
    for (const mesh of this.meshes) mesh.instanceColor = colors;
  }

  /** Places a character, in this group's space. */
  setMatrixAt(index: number, matrix: Matrix4): void {
    this.#checkIndex(index);
    checkInstance("the matrix", matrix, Matrix4, "a Matrix4");
    matrix.toArray(this.#matrices.array, 16 * index);
    this.#matrices.needsUpdate = true;
  }

  getMatrixAt(index: number, target: Matrix4): Matrix4 {
    this.#checkIndex(index);
    checkInstance("the target", target, Matrix4, "a Matrix4");
    return target.fromArray(this.#matrices.array, 16 * index);
  }

  /** Where one of a character's joints is, in this group's space, for what it holds or wears. */
  getSocketAt(index: number, joint: string | number, target: Matrix4): Matrix4 {
    this.#checkIndex(index);
    checkInstance("the target", target, Matrix4, "a Matrix4");
    this.crowd.at(index).jointMatrix(joint, target.elements);
    return target.premultiply(this.getMatrixAt(index, place));
  }

  /** A box in this group's space that holds a character as the last `update` posed it, for picking and culling. */
  getBoundsAt(index: number, target: Box3): Box3 {
    this.#checkIndex(index);
    checkInstance("the target", target, Box3, "a Box3");
    if (this.#lacksPalettes) this.#writePalettes();
    this.#palette.bounds(this.#palettes.floats, MATRIX_FLOATS * this.#skin.length * index, target);
    return target.applyMatrix4(this.getMatrixAt(index, place));
  }

  update(seconds: number): void {
    this.crowd.step(seconds);
    // A listener may have disposed of it.
    if (this.#owned.length === 0) return;
    if (this.appliesRootMotion) this.#move();
    this.#show();
  }

  /** Frees its characters, materials and textures. The model's own geometry and textures stay. */
  override dispose(): void {
    for (const owned of this.#owned.splice(0)) owned.dispose();
    this.#palettes.free();
    this.removeFromParent();
  }

  #checkIndex(index: number): void {
    if (this.crowd.size === 0) throw new PlaygraphError("invalid", "the crowd has no characters, so there is none at any index");
    checkWhole("the index", index, 0, this.crowd.size - 1);
  }

  #admit(graph: Graph): void {
    if (graph !== this.crowd.graph) throw new PlaygraphError("handle", "an InstancedCrowd's characters are all of its own graph");
    if (this.crowd.size >= this.capacity) throw new PlaygraphError("limit", `the crowd has room for ${String(this.capacity)} characters`);
  }

  #added(index: number): void {
    this.setMatrixAt(index, IDENTITY);
    this.#lacksPalettes = true;
  }

  /** Moves all that is drawn of the last instance to `index`, as the crowd has moved its character. */
  #removed(index: number): void {
    const last = this.crowd.size;
    const move = (array: { copyWithin(to: number, from: number, end: number): unknown }, size: number): void => {
      array.copyWithin(size * index, size * last, size * (last + 1));
    };
    move(this.#matrices.array, 16);
    move(this.#palettes.floats, MATRIX_FLOATS * this.#skin.length);
    this.#matrices.needsUpdate = this.#texture.needsUpdate = true;
    for (const { weights, channels, texture } of this.#morphed) {
      move(weights, channels.length + 1);
      texture.needsUpdate = true;
    }
    if (this.#colors) {
      move(this.#colors.array, 3);
      this.#colors.setXYZ(last, 1, 1, 1).needsUpdate = true;
    }
    for (const mesh of this.meshes) mesh.count = Math.min(mesh.count, last);
  }

  #instance(source: Mesh, first: number, channels: number[], isMirrored: boolean): InstancedMesh {
    const own = <T extends { dispose(): void }>(made: T): T => (this.#owned.push(made), made);
    const placement = { palettes: this.#texture, entries: this.#skin.length, first, isSkinned: source instanceof SkinnedMesh };
    const skinned = <M extends Material>(material: M, original?: Material): M => own(skinFromTexture(material, placement, original));
    const copy = (material: Material): Material => skinned(material.clone(), material);
    const geometry = isMirrored ? own(reversed(source.geometry)) : source.geometry;
    const mesh = own(new InstancedMesh(geometry, Array.isArray(source.material) ? source.material.map(copy) : copy(source.material), 0));
    const { name, castShadow, receiveShadow, renderOrder } = source;
    Object.assign(mesh, { name, castShadow, receiveShadow, renderOrder, instanceMatrix: this.#matrices, frustumCulled: false });
    mesh.customDepthMaterial = skinned(new MeshDepthMaterial());
    mesh.customDistanceMaterial = skinned(new MeshDistanceMaterial());
    // The palettes are uploaded from the engine's memory, which any call since `update` may have moved.
    mesh.onBeforeRender = mesh.onBeforeShadow = () => (this.#texture.image.data = this.#palettes.floats);

    const rest = source.morphTargetInfluences ?? [];
    if (rest.length > 0) {
      const [width, isRelative] = [rest.length + 1, geometry.morphTargetsRelative];
      const row = [isRelative ? 1 : rest.reduce((base, weight) => base - weight, 1), ...rest];
      const weights = Float32Array.from({ length: width * this.capacity }, (_, index) => row[index % width]);
      const texture = (mesh.morphTexture = new DataTexture(weights, width, this.capacity, RedFormat, FloatType));
      texture.needsUpdate = true;
      if (channels.length > 0) this.#morphed.push({ channels, weights, texture, isRelative });
    }
    return mesh;
  }

  #move(): void {
    const motions = this.crowd.rootMotions();
    for (let index = 0; index < this.crowd.size; index++) {
      const at = ROOT_MOTION_FLOATS * index;
      if (motions[at] === 0 && motions[at + 1] === 0 && motions[at + 2] === 0 && motions[at + 3] === 0) continue;
      // Passing fractions to three.js's methods would make garbage.
      const step = other.elements;
      step[0] = step[10] = Math.cos(motions[at + 3]);
      step[8] = Math.sin(motions[at + 3]);
      step[2] = -step[8];
      for (let axis = 0; axis < 3; axis++) step[12 + axis] = motions[at + axis];
      this.setMatrixAt(index, this.getMatrixAt(index, place).multiply(other));
    }
  }

  #writePalettes(): void {
    this.#texture.image.data = this.crowd.writePalettes(this.#skin, this.#palettes);
    this.#texture.needsUpdate = true;
    this.#lacksPalettes = false;
  }

  #show(): void {
    const count = this.crowd.size;
    this.#writePalettes();
    for (let mesh = 0; mesh < this.meshes.length; mesh++) this.meshes[mesh].count = count;
    if (this.#morphed.length === 0) return;
    const floats = this.crowd.channels();
    const width = this.crowd.graph.channels.length;
    for (let mesh = 0; mesh < this.#morphed.length; mesh++) {
      const { channels, weights, texture, isRelative } = this.#morphed[mesh];
      for (let index = 0, row = 0; index < count; index++, row += channels.length + 1) {
        weights[row] = 1;
        for (let target = 0; target < channels.length; target++) {
          weights[row + 1 + target] = floats[width * index + channels[target]];
          if (!isRelative) weights[row] -= weights[row + 1 + target];
        }
      }
      texture.needsUpdate = true;
    }
  }
}
