/** Finding a rig's joints among the objects of a loaded model. */

import { Bone, Mesh, Object3D, PropertyBinding, SkinnedMesh } from "three";

import { checkFlag, checkInstance, refuse } from "../checks.js";
import { PlaygraphError } from "../error.js";
import { checkGraph, type Graph } from "../graph.js";

/** What `GLTFLoader` gives. */
export interface LoadedModel {
  scene: Object3D;
  parser?: { associations: ReadonlyMap<unknown, { nodes?: number } | undefined> };
}

export interface BindOptions {
  /** Accepts a model that has bones which the rig lacks, or bones of other lengths. Extra bones stay the game's to move. */
  allowsMismatch?: boolean;
}

/** @internal */
export function checkGraphAndModel(graph: unknown, model: unknown): void {
  checkGraph(graph);
  if (!((model as Partial<LoadedModel> | null | undefined)?.scene instanceof Object3D)) {
    refuse("the model", model, "all that GLTFLoader gives, or `{ scene }`");
  }
}

/** @internal */
export function descendants(root: Object3D): Object3D[] {
  const all: Object3D[] = [];
  root.traverse((object) => all.push(object));
  return all;
}

/** three.js rewrites a node's name, and keeps the file's beside it. */
function nameInFile(object: Object3D): string | undefined {
  return typeof object.userData.name === "string" ? object.userData.name : undefined;
}

/** Each joint's object below `root`, which is the model's scene or a clone of it. @internal */
export function findJoints(graph: Graph, model: LoadedModel, root: Object3D, options: BindOptions): (Object3D | undefined)[] {
  checkInstance("`root`", root, Object3D, "an Object3D");
  const [originals, objects] = [descendants(model.scene), descendants(root)];
  checkOwnBones(objects);
  const byNode = new Map<number | undefined, Object3D>();
  if (originals.length === objects.length) {
    originals.forEach((original, place) => byNode.set(model.parser?.associations.get(original)?.nodes, objects[place]));
  }
  // As in the rig, a name that is shared goes to the first bone that has it, or else to the first other node.
  const byRank = objects.slice(1).reverse().sort((a, b) => Number(a instanceof Bone) - Number(b instanceof Bone));
  const byName = new Map(byRank.map((object) => [nameInFile(object) ?? object.name, object]));
  const found = graph.joints.map(({ name, fileNode }) => {
    // The index tells apart nodes that share a name or have none. It is no guide if the rig is from another file.
    const indexed = fileNode === undefined ? undefined : byNode.get(fileNode);
    const own = indexed && (nameInFile(indexed) ?? `node${String(fileNode)}`);
    const isSame = own === name || own === name.replace(/#\d+$/, "");
    return isSame ? indexed : (byName.get(name) ?? byName.get(PropertyBinding.sanitizeNodeName(name)));
  });
  checkFit(graph, objects, found, checkFlag("`allowsMismatch`", options.allowsMismatch ?? false));
  return found;
}

/** `Object3D.clone` leaves a copy's meshes skinned to the original's bones, so nothing would be seen to move. */
function checkOwnBones(objects: Object3D[]): void {
  const own = new Set(objects);
  const borrower = objects.find((mesh) => mesh instanceof SkinnedMesh && !mesh.skeleton.bones.some((bone) => own.has(bone)));
  if (borrower) {
    const wayOut = "copy a model with `SkeletonUtils.clone`, and not with its own `clone`";
    throw new PlaygraphError("invalid", `mesh \`${borrower.name}\` is skinned to another object's bones; ${wayOut}`);
  }
}

function mismatch(fault: string): PlaygraphError {
  return new PlaygraphError("handle", `${fault}; if that is meant, set the option \`allowsMismatch\``);
}

function checkFit(graph: Graph, objects: Object3D[], found: (Object3D | undefined)[], allowsMismatch: boolean): void {
  const bones = objects.filter((object) => object instanceof Bone);
  const strays = bones.filter((bone) => !found.includes(bone)).map((bone) => `\`${nameInFile(bone) ?? bone.name}\``);
  const examples = strays.slice(0, 3).join(", ");
  if (2 * strays.length > bones.length || !found.some(Boolean)) {
    const lacks = examples ? `, which lacks ${examples}` : "";
    throw new PlaygraphError("handle", `the model is not for this graph's rig${lacks}`);
  }
  if (allowsMismatch) return;
  if (strays.length > 0) throw mismatch(`the graph's rig lacks ${String(strays.length)} of the model's bones, such as ${examples}`);
  const resized = graph.joints.filter(({ rest }, joint) => {
    const [own, wanted] = [found[joint]?.position.length() ?? NaN, Math.hypot(rest[0], rest[1], rest[2])];
    return Math.abs(own - wanted) > 0.25 * Math.max(own, wanted, 1e-4);
  });
  if (2 * resized.length > graph.joints.length) {
    throw mismatch("the model's bones are not as long as the rig's, as when a graph has a `scale`, which belongs on the object");
  }
}

/** The channels of a mesh's morph targets, in their order. A node with several primitives is a group of meshes. @internal */
export function morphChannels(graph: Graph, joints: (Object3D | undefined)[], mesh: Mesh): number[] {
  const joint = joints.indexOf(joints.includes(mesh) ? mesh : (mesh.parent ?? mesh));
  const channels = graph.channels.flatMap((channel, index) => (channel.joint === joint ? [index] : []));
  return channels.length === mesh.morphTargetInfluences?.length ? channels : [];
}

/** @internal */
export function meshesOf(root: Object3D): Mesh[] {
  return descendants(root).filter((object): object is Mesh => object instanceof Mesh);
}
