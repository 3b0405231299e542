// A crowd that mixes two clips, in crowd mode and in three.js, in alternation. After `./build`:
// node bench.js MODEL CLIP CLIP [WASM]

import { mkdtempSync, readFileSync, rmSync, writeFileSync, copyFileSync } from "node:fs";
import { tmpdir } from "node:os";

import { start } from "playgraph/sources";
import { Animator, InstancedCrowd } from "playgraph/three";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

const [COUNT, DT, ROUNDS, FRAMES_A_ROUND] = [600, 1 / 60, 12, 10];
const [path, first, second, wasm] = process.argv.slice(2);
const model = await new GLTFLoader().parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
const folder = mkdtempSync(`${tmpdir()}/playgraph-`);
copyFileSync(path, `${folder}/model.glb`);
writeFileSync(`${folder}/two.ron`, `Graph(rig: "model.glb", root: Mixer([(0.5, Loop("${first}")), (0.5, Loop("${second}"))]))`);
const graph = await (await start({ wasm })).load(`${folder}/two.ron`);
rmSync(folder, { recursive: true });

const phases = Array.from({ length: COUNT }, (_, index) => index / COUNT);
const army = new InstancedCrowd(graph, model, { capacity: COUNT });
phases.forEach((phase) => army.spawn().restart(phase));
const animators = phases.map((phase) => {
  const animator = new Animator(graph, model, { root: clone(model.scene) });
  animator.character.restart(phase);
  return animator;
});
const mixers = phases.map((phase) => {
  const mixer = new AnimationMixer(clone(model.scene));
  for (const clip of model.animations.filter(({ name }) => name === first || name === second)) {
    mixer.clipAction(clip).setEffectiveWeight(0.5).play().time = phase * clip.duration;
  }
  return mixer;
});

// Crowd mode also writes its palettes. The others stop at world matrices.
const contenders = {
  "three.js": () => mixers.forEach((mixer) => mixer.update(DT).getRoot().updateMatrixWorld()),
  Animator: () => animators.forEach((animator) => (animator.update(DT), animator.root.updateMatrixWorld())),
  InstancedCrowd: () => army.update(DT),
};
const times = Object.values(contenders).map(() => []);
for (let round = -2; round < ROUNDS; round++) {
  Object.values(contenders).forEach((frame, contender) => {
    for (let count = 0; count < FRAMES_A_ROUND; count++) {
      const before = performance.now();
      frame();
      if (round >= 0) times[contender].push(performance.now() - before);
    }
  });
}
const medians = times.map((own) => own.sort((a, b) => a - b)[own.length / 2]);
console.log(`| ${COUNT} characters of ${graph.joints.length} joints | ms | Times as fast |\n|---|---|---|`);
Object.keys(contenders).forEach((name, i) => console.log(`| ${name} | ${medians[i].toFixed(2)} | ${(medians[0] / medians[i]).toFixed(1)} |`));
