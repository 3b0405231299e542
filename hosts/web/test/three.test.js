import assert from "node:assert/strict";
import { test } from "node:test";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { start } from "playgraph";
import { start as startWithSources } from "playgraph/sources";
import { Animator, InstancedCrowd } from "playgraph/three";
import { AnimationMixer, Bone, Box3, Color, Group, Matrix4, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { inRepository, loadModel, refusal } from "./support.js";

const graph = await (await start()).load("public/hero.playgraph");
const mannequin = () => loadModel("public/mannequin.glb");

function vertices(root) {
  const all = [];
  root.updateMatrixWorld(true);
  root.traverse((mesh) => {
    for (let i = 0; mesh.isMesh && i < mesh.geometry.attributes.position.count; i++) {
      all.push(mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return all;
}

const farthest = (got, want) => Math.max(...got.map((point, i) => point.distanceTo(want[i])));

test("an animator moves every vertex of a clone as three's mixer does", async () => {
  const [model, sources] = [await mannequin(), await startWithSources()];
  const talker = await sources.load(inRepository("hosts/web/test/talk.ron"));
  const [ours, theirs] = [clone(model.scene), clone(model.scene)];
  const [animator, mixer] = [new Animator(talker, model, { root: ours }), new AnimationMixer(theirs)];
  mixer.clipAction(model.animations.find((clip) => clip.name === "talk")).play();
  animator.timeScale = mixer.timeScale = 2;
  [animator, mixer].forEach((one) => one.update(0.35));
  assert.ok(farthest(vertices(ours), vertices(theirs)) < 1e-3);
  assert.ok(farthest(vertices(ours), vertices(model.scene)) > 0.1);
  assert.ok(ours.getObjectByProperty("isMesh", true).morphTargetInfluences.some((weight) => weight > 0.1));
  animator.onEvent = () => animator.dispose();
  animator.update(10);
  assert.throws(() => animator.update(0.1), { status: "handle" });
});

test("a bone is found behind a prop of its name, and leaves a pose that it had before", async () => {
  const [clean, used] = [await mannequin(), await mannequin()];
  used.scene.children.unshift(Object.assign(new Group(), { userData: { name: "head" }, parent: used.scene }));
  used.scene.traverse((object) => object.isBone && object.rotateX(1));
  [clean, { scene: used.scene }].forEach((model) => new Animator(graph, model).update(0.1));
  assert.equal(farthest(vertices(used.scene), vertices(clean.scene)), 0);
});

test("a model of another rig is refused", async () => {
  const model = await mannequin();
  model.scene.traverse((object) => (object.userData.name &&= `mixamorig:${object.userData.name}`));
  assert.throws(() => new Animator(graph, model), { message: /not for this graph's rig, which lacks `mixamorig:/ });
});

test("a model that nearly fits is refused, unless that is meant", async () => {
  const [caped, giant] = [await mannequin(), await mannequin()];
  caped.scene.getObjectByName("chest").add(Object.assign(new Bone(), { name: "cape" }));
  giant.scene.traverse((object) => object.position.multiplyScalar(2));
  for (const [model, message] of [[caped, /lacks 1 of the model's bones, such as `cape`/], [giant, /not as long/]]) {
    assert.throws(() => new Animator(graph, model), refusal("handle", message));
    assert.throws(() => new InstancedCrowd(graph, model, { capacity: 1 }), refusal("handle", message));
    new Animator(graph, model, { allowsMismatch: true }).update(0.1);
  }
});

test("animators have seeds of their own, keep to their pose rate, and may move their root", async () => {
  const model = await mannequin();
  const [first, second, chosen] = [{}, {}, { seed: 77 }].map((options) => new Animator(graph, model, options));
  assert.deepEqual([second.character.seed - first.character.seed, chosen.character.seed], [1n, 77n]);
  first.character.set("speed", 3);
  first.character.poseEvery(4);
  first.update(0.05);
  const { quaternion } = model.scene.getObjectByName("forearmL");
  const hasMoved = () => {
    const before = quaternion.clone();
    first.update(0.05);
    return !before.equals(quaternion);
  };
  assert.equal(Array.from({ length: 12 }, hasMoved).filter(Boolean).length, 3);
  first.appliesRootMotion = true;
  first.character.fire("roll");
  first.update(0.5);
  assert.ok(model.scene.position.z > 0.5);
});

test("an instanced crowd follows what is spawned and removed through its crowd", async () => {
  const army = new InstancedCrowd(graph, await mannequin(), { capacity: 2 });
  const [first, second] = [1, 2].map((x) => army.spawn({ matrix: new Matrix4().setPosition(x, 0, 0) }));
  assert.throws(() => army.crowd.spawn(), refusal("limit", /room for 2/));
  army.crowd.remove(first);
  const third = army.crowd.spawn();
  assert.deepEqual([second, third].map(({ index }) => army.getMatrixAt(index, new Matrix4()).elements[12]), [2, 0]);
  assert.ok(army.getBoundsAt(third.index, new Box3()).max.y > 1.5);
  assert.throws(() => army.setMatrixAt(first.index, new Matrix4()), refusal("handle", /destroyed/));
});

test("an argument of the wrong type is refused by its name", async () => {
  const model = await mannequin();
  const army = new InstancedCrowd(graph, model, { capacity: 2 });
  const member = army.spawn();
  for (const [mistake, message] of [
    [() => new Animator(graph, model.scene), /the model is a Group/],
    [() => new Animator(model, graph), /the graph is an Object/],
    [() => new Animator(graph, model, { root: model.scene.clone() }), /SkeletonUtils.clone/],
    [() => new InstancedCrowd(graph, model), /`{ capacity, /],
    [() => new InstancedCrowd(graph, model, { capacity: 1.5 }), /`capacity` is 1.5/],
    [() => army.spawn(new Vector3()), /a Vector3; .*`{ matrix, seed }`/],
    [() => army.spawn({ matrix: new Vector3() }), /must be a Matrix4/],
    [() => army.setColorAt(0, 0xff0000), /must be a Color/],
    [() => army.setMatrixAt(1, new Matrix4()), /the index is 1; .* from 0 to 0/],
    [() => army.setMatrixAt(member, new Matrix4()), /the index is a Character/],
    [() => army.getSocketAt(1, "head", new Matrix4()), /the index is 1/],
    [() => army.getBoundsAt(0), /the target is undefined/],
    [() => army.remove(member), /`despawn`/],
    [() => army.clone(), /cannot be cloned/],
  ]) assert.throws(mistake, refusal("invalid", message), String(mistake));
  assert.equal(army.crowd.size, 1);
});

test("a crowd's sockets, bounds and root motion are an animator's", async () => {
  const model = await mannequin();
  const crowd = Object.assign(new InstancedCrowd(graph, model, { capacity: 2 }), { appliesRootMotion: true });
  const [animator, holder] = [new Animator(graph, model), new Group().add(model.scene)];
  holder.rotateY(Math.PI / 2).translateX(3).updateMatrix();
  const [spare, member] = [crowd.spawn(), crowd.spawn({ matrix: holder.matrix })];
  assert.throws(() => crowd.spawn(), { status: "limit" });
  crowd.setColorAt(member.index, new Color(1, 0, 0));
  crowd.despawn(spare);
  assert.deepEqual([...crowd.meshes[0].instanceColor.array], [1, 0, 0, 1, 1, 1]);
  [member, animator.character].forEach((one) => one.fire("roll"));
  for (let frame = 0; frame < 8; frame++) {
    [crowd, animator].forEach((one) => one.update(0.1));
    animator.moveByRootMotion(holder);
    const [tight, bounds] = [new Box3().setFromPoints(vertices(holder)), crowd.getBoundsAt(member.index, new Box3())];
    assert.ok(bounds.clone().expandByScalar(2e-3).containsBox(tight) && tight.expandByScalar(0.3).containsBox(bounds), `frame ${frame}`);
    const socket = crowd.getSocketAt(member.index, "hand.R", new Matrix4()).elements;
    assert.ok(model.scene.getObjectByName("handR").matrixWorld.elements.every((number, i) => Math.abs(number - socket[i]) < 2e-3));
  }
  assert.ok(holder.position.x > 1 && crowd.meshes.every((mesh) => mesh.count === 1));
  crowd.dispose();
});

test("a crowd's frame makes no garbage", async () => {
  const COUNT = 50;
  const army = Object.assign(new InstancedCrowd(graph, await mannequin(), { capacity: COUNT }), { appliesRootMotion: true });
  const [names, inputs, socket] = [["speed", "roll"], new Float32Array(2 * COUNT), new Matrix4()];
  for (let i = 0; i < COUNT; i++) army.spawn();
  let footsteps = 0;
  army.crowd.onEvent = (event) => void (footsteps += event.kind === "clip" && event.name === "step" ? 1 : 0);
  const frame = (count) => {
    for (let i = 0; i < COUNT; i++) {
      inputs[2 * i] = (i % 8) / 2;
      inputs[2 * i + 1] = (count + i) % 200 === 0 ? 1 : 0;
    }
    army.crowd.set(names, inputs);
    army.update(1 / 60);
    army.getSocketAt(3, "hand.R", socket);
  };
  setFlagsFromString("--expose-gc");
  const bytesAFrame = (frames) => {
    runInNewContext("gc")();
    const before = getHeapStatistics().used_heap_size;
    for (let count = 0; count < frames; count++) frame(count);
    return (getHeapStatistics().used_heap_size - before) / frames;
  };
  // Until the engine has optimised a function, that boxes its fractions. The least object takes 12 bytes.
  const rounds = Array.from({ length: 12 }, () => bytesAFrame(2000));
  assert.ok(footsteps > 1000 && Math.abs(rounds.sort((a, b) => a - b)[3]) < 4, `bytes a frame: ${rounds}`);
});
