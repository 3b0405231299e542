import assert from "node:assert/strict";
import { test } from "node:test";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { start } from "playgraph";
import { start as startWithSources } from "playgraph/sources";
import { Animator, InstancedCrowd } from "playgraph/three";
import { AnimationMixer, Box3, Color, Group, Matrix4, Vector3 } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { inRepository, loadModel } from "./support.js";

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
  const [animator, mixer] = [new Animator(talker, model, ours), new AnimationMixer(theirs)];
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

test("a crowd's sockets, bounds and root motion are an animator's", async () => {
  const model = await mannequin();
  const crowd = Object.assign(new InstancedCrowd(graph, model, 2), { appliesRootMotion: true });
  const [animator, holder] = [new Animator(graph, model), new Group().add(model.scene)];
  holder.rotateY(Math.PI / 2).translateX(3).updateMatrix();
  animator.rootMotionTarget = holder;
  const [spare, member] = [crowd.spawn(), crowd.spawn(holder.matrix)];
  assert.throws(() => crowd.spawn(), { status: "limit" });
  crowd.setColorAt(member.index, new Color(1, 0, 0));
  crowd.despawn(spare);
  assert.deepEqual([...crowd.meshes[0].instanceColor.array], [1, 0, 0, 1, 1, 1]);
  [member, animator.character].forEach((one) => one.fire("roll"));
  for (let frame = 0; frame < 8; frame++) {
    [crowd, animator].forEach((one) => one.update(0.1));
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
  const army = Object.assign(new InstancedCrowd(graph, await mannequin(), COUNT), { appliesRootMotion: true });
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
