/** A hero to steer, in a crowd. `?crowd=600` sets the size of that. */

import { start } from "playgraph";
import {
  Color, DataTexture, DirectionalLight, Fog, HemisphereLight, Mesh, MeshLambertMaterial, PerspectiveCamera, PlaneGeometry,
  RepeatWrapping, Scene, Vector3, WebGLRenderer,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { Extras } from "./extras.js";
import { Hero } from "./hero.js";

const SKY = 0xbcd3ea;
const [CAMERA_OFFSET, SUN_OFFSET] = [new Vector3(0, 2.6, 5), new Vector3(8, 14, 9)];

function show(id: string, text: string): void {
  const element = document.getElementById(id);
  if (element) element.textContent = text;
}

function complain(error: unknown): void {
  show("problem", error instanceof Error ? error.message : String(error));
}

function makeStage(): { renderer: WebGLRenderer; scene: Scene; camera: PerspectiveCamera; sun: DirectionalLight } {
  const [renderer, scene, camera] = [new WebGLRenderer({ antialias: true }), new Scene(), new PerspectiveCamera(50)];
  const map = new DataTexture(Uint8Array.from([255, 225, 225, 255].flatMap((shade) => [shade, shade, shade, 255])), 2, 2);
  Object.assign(map, { wrapS: RepeatWrapping, wrapT: RepeatWrapping, needsUpdate: true }).repeat.setScalar(100);
  const ground = new Mesh(new PlaneGeometry(400, 400).rotateX(-Math.PI / 2), new MeshLambertMaterial({ color: 0x8a9580, map }));
  const sun = new DirectionalLight(0xffffff, 2);
  renderer.shadowMap.enabled = sun.castShadow = ground.receiveShadow = true;
  Object.assign(sun.shadow.camera, { left: -12, right: 12, top: 12, bottom: -12 });
  sun.shadow.mapSize.setScalar(1024);
  [scene.background, scene.fog] = [new Color(SKY), new Fog(SKY, 15, 60)];
  scene.add(ground, sun, sun.target, new HemisphereLight(0xffffff, 0x555544, 1.4));
  const resize = (): void => {
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  };
  addEventListener("resize", resize);
  resize();
  document.body.append(renderer.domElement);
  return { renderer, scene, camera, sun };
}

/** The engine that reads models is a larger download, so it waits until one is dropped. */
async function heroOf(file: File): Promise<Hero> {
  const [engine, bytes] = await Promise.all([import("playgraph/sources").then((sources) => sources.start()), file.arrayBuffer()]);
  const { graph } = engine.starterGraph(file.name, bytes);
  return Object.assign(new Hero(graph, await new GLTFLoader().parseAsync(bytes, "")), { name: file.name });
}

async function main(): Promise<void> {
  const { renderer, scene, camera, sun } = makeStage();
  const [graph, model] = await Promise.all([(await start()).load("hero.playgraph"), new GLTFLoader().loadAsync("mannequin.glb")]);
  const extras = new Extras(graph, model, Number(new URLSearchParams(location.search).get("crowd") ?? 300));
  let hero = Object.assign(new Hero(graph, model), { name: "hero" });
  scene.add(extras, hero);

  const held = new Set<string>();
  addEventListener("keydown", ({ code, repeat }) => {
    held.add(code);
    if (!repeat) hero.press(code);
  });
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("blur", () => { held.clear(); });
  addEventListener("dragover", (event) => { event.preventDefault(); });
  addEventListener("drop", (event) => {
    event.preventDefault();
    const file = event.dataTransfer?.files.item(0);
    if (!file) return;
    heroOf(file).then((dropped) => {
      dropped.position.copy(hero.position);
      hero.dispose();
      scene.add((hero = dropped));
      show("problem", "");
    }, complain);
  });

  let before: number | undefined;
  renderer.setAnimationLoop((now) => {
    const seconds = Math.min((now - (before ?? now)) / 1000, 0.1);
    before = now;
    hero.update(seconds, held);
    extras.update(seconds);
    const { x, z } = hero.position;
    camera.position.copy(hero.position).add(CAMERA_OFFSET);
    camera.lookAt(x, 1.1, z);
    sun.position.copy(sun.target.position.copy(hero.position)).add(SUN_OFFSET);
    renderer.render(scene, camera);
    show("status", `${hero.name}: ${hero.state} at ${x.toFixed(1)}, ${z.toFixed(1)}, after ${String(hero.footsteps)} footsteps`);
  });
}

main().catch(complain);
