// What the browser's tests call.

import { start } from "playgraph";
import { Animator, InstancedCrowd } from "playgraph/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { playRecordedRun } from "../recorded.js";

window.playHere = async (script) => playRecordedRun(await (await start()).load("/graph.playgraph"), script);

window.playInWorker = (script) => new Promise((resolve) => {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => resolve(data);
  worker.postMessage(script);
});

window.runManual = () => import("./manual.js").then(() => true);

/** Draws one pose with bones and as a crowd's member, and counts the pixels that differ from the first picture. */
window.drawBothWays = async () => {
  const [graph, model] = [await (await start()).load("/hero.playgraph"), await new GLTFLoader().loadAsync("/mannequin.glb")];
  // A mirrored prop in the hand, and an unlit one that no joint moves.
  const prop = (material) => new THREE.Mesh(new THREE.BoxGeometry(0.15, 0.5, 0.15), material);
  const held = prop(new THREE.MeshLambertMaterial({ color: 0xff0000 })).translateY(0.2);
  held.scale.x = -1;
  model.scene.getObjectByName("handL").add(held);
  model.scene.add(prop(new THREE.MeshBasicMaterial({ color: 0x0000ff })).translateX(0.8).translateY(0.25));
  model.scene.traverse((object) => Object.assign(object, { castShadow: true, frustumCulled: false }));
  const [army, animator] = [new InstancedCrowd(graph, model, { capacity: 400 }), new Animator(graph, model)];
  // The last one's palette lies some rows down the texture.
  for (let i = 0; i < 399; i++) army.spawn({ matrix: new THREE.Matrix4().setPosition(0, -50, 0) });
  for (const character of [army.spawn(), animator.character]) {
    character.set("speed", 3.5);
    character.play("gesture", "talk");
  }
  [army, animator].forEach((one) => one.update(0.7));
  // Its memory moves before the upload.
  graph.module.allocate(50e6);

  const [renderer, camera, sun] = [new THREE.WebGLRenderer(), new THREE.PerspectiveCamera(40), new THREE.DirectionalLight(0xffffff, 3)];
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  renderer.shadowMap.enabled = sun.castShadow = ground.receiveShadow = true;
  renderer.setSize(512, 512);
  sun.position.set(-2, 4, 3);
  camera.position.set(0.8, 1.6, 2.8);
  camera.lookAt(0, 0.9, 0);
  document.body.append(renderer.domElement);
  const pixels = (...shown) => {
    const [gl, read] = [renderer.getContext(), new Uint8Array(4 * 512 * 512)];
    renderer.render(new THREE.Scene().add(ground, sun, ...shown), camera);
    gl.readPixels(0, 0, 512, 512, gl.RGBA, gl.UNSIGNED_BYTE, read);
    return read;
  };
  const [withBones, empty, instanced] = [pixels(model.scene), pixels(), pixels(army)];
  return [instanced, empty].map((other) => withBones.filter((red, i) => i % 4 === 0 && Math.abs(red - other[i]) > 8).length);
};
