import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import { Crowd, Skin, start } from "playgraph";
import { start as startWithSources } from "playgraph/sources";

import { playRecordedRun } from "./recorded.js";
import { inRepository, refusal, text } from "./support.js";

const [engine, sources] = [await start(), await startWithSources()];
const graph = await engine.load("public/graph.playgraph");

test("the recorded run gives Rust's hashes, from a bundle and from its sources", async () => {
  const fromBytes = engine.loadBytes(readFileSync("public/graph.playgraph"));
  for (const loaded of [graph, fromBytes, await sources.load(inRepository("tests/hosts/graph.ron"))]) {
    assert.equal(playRecordedRun(loaded, text("tests/hosts/run.txt")), text("tests/hosts/hashes.txt"));
  }
});

test("the bundle that has every kind of node plays", async () => {
  const crowd = new Crowd(await engine.load(inRepository("tests/samples/bundle-v1.playgraph")));
  const hero = crowd.spawn();
  const hashes = Array.from({ length: 20 }, () => (crowd.step(0.1), hero.poseHash()));
  assert.ok(new Set(hashes).size > 10);
});

test("a load says which file it could not get, and why", async (context) => {
  const server = createServer((request, response) => {
    if (request.headers["x-ticket"] === "7") response.end(readFileSync("public/graph.playgraph"));
    else if (request.url === "/a%20b/hero.ron") response.end('Graph(rig: "../no #1.glb", root: Rest)');
    else response.writeHead(request.url === "/page" ? 200 : 404, { "content-type": "text/html" }).end("<html>");
  }).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await new Promise((resolve) => server.on("listening", resolve));
  const site = `http://127.0.0.1:${server.address().port}`;
  await assert.rejects(sources.load(`${site}/a b/hero.ron`), refusal("io", /\d\/no%20%231.glb: .*404/));
  await assert.rejects(engine.load(`${site}/page`), refusal("io", /web page/));
  await assert.rejects(engine.load(`${site}/a b/hero.ron`), refusal("invalid", /hero.ron: this is not a bundle.*`playgraph\/sources`/));
  assert.ok((await engine.load(`${site}/page`, { request: { headers: { "x-ticket": "7" } } })).params.has("gaze"));
  assert.throws(() => engine.loadBytes(readFileSync("public/graph.playgraph").subarray(0, 999)), refusal("invalid", /damaged/));
});

test("mistakes throw, and change nothing", async () => {
  const crowd = new Crowd(graph);
  const [first, second] = [crowd.spawn(), crowd.spawn()];
  assert.throws(() => first.set("sped", 1), refusal("notFound", /`speed`/));
  assert.throws(() => first.set("combo", 1.5), { message: /combo/ });
  assert.throws(() => first.set("speed", undefined), refusal("invalid", /speed/));
  assert.throws(() => first.play("gesture", "wave", { ease: "bouncy" }), refusal("invalid", /"bouncy"; it must be one of "linear", "smooth", "inertial"/));
  assert.throws(() => first.poseEvery(-1), refusal("invalid", /`steps` is -1/));
  assert.throws(() => graph.joint("haed"), refusal("notFound", /`head`/));
  assert.throws(() => crowd.set(["speed"], new Float32Array(3)), refusal("invalid", /3 values for 2/));
  assert.throws(() => crowd.spawn({ graph: sources.loadBytes(readFileSync("public/graph.playgraph")) }), refusal("handle", /another engine/));
  crowd.remove(first);
  assert.deepEqual([crowd.characters, second.index], [[second], 0]);
  assert.throws(() => first.fire("jump"), refusal("handle", /destroyed/));
  assert.throws(() => crowd.remove(first), refusal("handle", /not in this crowd/));
  crowd.dispose();
  assert.throws(() => second.fire("jump"), refusal("handle", /destroyed/));
});

test("events have their data, and a listener may grow the memory or remove a character", () => {
  const crowd = new Crowd(graph);
  const all = [crowd.spawn(), crowd.spawn(), crowd.spawn()];
  crowd.advance(0.1);
  const [plays, heard] = [all.map((one) => one.play("gesture", "wave", { speed: 2, fadeIn: 0 })), []];
  crowd.onEvent = (event) => {
    if (event.character === all[0]) crowd.remove(all[1]);
    graph.module.allocate(16e6 * (1 + heard.length));
    const { kind, name, clip, play, seconds, weight, isOutgoing } = event;
    heard.push([event.character, kind, name, clip, play, seconds, weight, isOutgoing, ...["to", "loudness", "x"].map((key) => event.has(key) && event.value(key))]);
    assert.throws(() => event.value("loud"), refusal("notFound", /known: `loudness`, `to`/));
  };
  crowd.advance(0.25);
  assert.deepEqual(heard, [0, 2].map((i) => [all[i], "clip", "greet", "wave", plays[i], 0.125, 1, false, "crowd", 0.5, false]));
  crowd.dispose();
});

test("a character answers for its state, windows and root motion", () => {
  const crowd = new Crowd(graph);
  const [idle, hero] = [crowd.spawn(), crowd.spawn()];
  crowd.set(["aim_pitch", "roll"], Float32Array.of(5, 0, 10, 1));
  hero.setSpeed(null, 2);
  crowd.step(0.25);
  assert.deepEqual([idle, hero].map((one) => [one.state("body"), one.inWindow("dodging"), one.getFloat("aim_pitch")]), [["move", false, 5], ["roll", true, 10]]);
  assert.ok(hero.rootMotion().z > 0.5 && crowd.rootMotions()[7] === hero.rootMotion().z);
  assert.ok(hero.saveState({ form: "logic" }).length < hero.saveState().length);
  assert.deepEqual([graph.params.get("gaze"), graph.clips.get("walk"), graph.warnings.every((line) => line.length > 0)], ["vec3", 1, true]);
});

test("a load takes limits, and may pass a job that the engine lacks", async () => {
  const path = inRepository("hosts/web/test/odd.ron");
  await assert.rejects(sources.load(path), refusal("notFound", /`cloth`/));
  await assert.rejects(sources.load(path, { limits: { joints: 3 } }), refusal("limit", /`limits.joints` raises it/));
  await assert.rejects(sources.load(path, { limits: { fileBytes: 999 } }), refusal("limit", /`limits.fileBytes` raises it/));
  const crowd = new Crowd(await sources.load(path, { passUnknownJobs: true }));
  assert.match(crowd.graph.warnings.join(), /`cloth`/);
  const flags = [];
  crowd.onEvent = (event) => event.has("loud") && flags.push(event.value("loud"));
  crowd.spawn();
  crowd.step(0.2);
  assert.deepEqual(flags, [true]);
});

test("every type of parameter is read back, and state is loaded from any bytes", async () => {
  const crowd = new Crowd(graph);
  const [hero, copy] = [crowd.spawn({ seed: 2n ** 63n }), crowd.spawn()];
  assert.deepEqual([hero.seed, copy.seed], [2n ** 63n, 1n]);
  Object.entries({ combo: -3, aiming: true, gaze: { x: 1, y: 2, z: 3 } }).forEach(([name, value]) => hero.set(name, value));
  hero.fire("roll");
  crowd.step(0.3);
  assert.deepEqual(copy.loadState(hero.saveState().buffer), []);
  assert.deepEqual([copy.getInt("combo"), copy.getBool("aiming"), copy.getVec3("gaze")], [-3, true, { x: 1, y: 2, z: 3 }]);
  const talker = new Crowd(await sources.load(inRepository("graphs/talker.ron"))).spawn();
  assert.match(talker.loadState(hero.saveState()).join(), /`roll`/);
});

test("a listener may not step, and an event that is kept cannot be read", () => {
  const [crowd, kept] = [new Crowd(graph), []];
  crowd.spawn();
  crowd.onEvent = (event) => (kept.push(event), crowd.advance(0.1));
  assert.throws(() => crowd.step(0.1), refusal("busy", /onEvent/));
  assert.throws(() => kept[0].name, refusal("handle", /within `onEvent`/));
  crowd.onEvent = undefined;
  crowd.step(0.1);
});

test("a loop over the characters may remove them, and arrays are as long as their contents", () => {
  const [crowd, skin] = [new Crowd(graph), new Skin(graph, [0, -1], Array(32).fill(0))];
  const all = Array.from({ length: 6 }, () => crowd.spawn());
  const lengths = () => [crowd.rootMotions(), crowd.channels(), crowd.palettes(skin), all[5].channels()].map((array) => array.length);
  const width = graph.channels.length;
  assert.deepEqual(lengths(), [30, 6 * width, 144, width]);
  for (const character of crowd.characters) if (character !== all[5]) crowd.remove(character);
  assert.deepEqual([crowd.size, all[5].index, lengths()], [1, 0, [5, width, 24, width]]);
  assert.throws(() => all[0].index, refusal("handle", /destroyed/));
  assert.throws(() => (all[5].index = 3), TypeError);
});

test("an argument of the wrong type is refused by its name", async () => {
  const crowd = new Crowd(graph);
  const hero = crowd.spawn();
  for (const [mistake, message] of [
    [() => hero.set("speed", "3"), /`speed` is "3"; it must be a number/],
    [() => hero.set("speed", null), /`speed` is null/],
    [() => hero.set("aiming", 1), /true or false/],
    [() => hero.set("gaze", [1, 2, 3]), /an Array of 3; .* x, y and z/],
    [() => hero.set("roll", true), /call `fire`/],
    [() => hero.getFloat("aiming"), /call `getBool`/],
    [() => hero.fire("aiming"), /call `set`/],
    [() => hero.fire(), /the parameter is undefined/],
    [() => hero.play("wave"), /the clip is undefined/],
    [() => hero.play("gesture", "wave", { loop: true }), /no option `loop`; .*`looping`/],
    [() => hero.play("gesture", "wave", { fadeIn: -1 }), /`fadeIn` is -1/],
    [() => hero.stop("gesture", 0.2), /`{ fadeSeconds }`/],
    [() => hero.fadeTo("body", "roll"), /`seconds` is undefined/],
    [() => hero.setSpeed(2), /the node is 2/],
    ...[0.5, NaN, 256, undefined].map((steps) => [() => hero.poseEvery(steps), /whole number from 0 to 255/]),
    [() => hero.jointMatrix(1, new Float32Array(12)), /a Float32Array of 12/],
    [() => hero.jointMatrix(1, { elements: [] }), /Matrix4's `elements`/],
    [() => hero.jointMatrix(-1, []), /the joint is -1/],
    [() => hero.saveState({ form: "Logic" }), /one of "full", "logic"/],
    [() => hero.saveState("logic"), /`{ form }`/],
    [() => hero.loadState(null), /the state is null/],
    [() => crowd.spawn({ seed: 0.5 }), /the seed is 0.5/],
    [() => crowd.spawn(graph), /`{ graph, seed }`/],
    [() => crowd.remove(0), /the character is 0/],
    [() => crowd.set("speed", [1]), /such as \["speed"\]/],
    [() => crowd.set(["speed"]), /`values` is undefined/],
    [() => crowd.set(["combo"], [1.5]), /character 0: parameter `combo`/],
    [() => crowd.step(), /`seconds` is undefined/],
    [() => crowd.step(-1), /`seconds` is -1/],
    [() => crowd.palettes(), /the skin is undefined/],
    [() => new Crowd(Promise.resolve(graph)), /a Promise; .*await/],
    [() => new Skin(graph, ["head"], Array(16).fill(0)), /index is "head"/],
    [() => engine.loadBytes("hero.playgraph"), /an ArrayBuffer or a Uint8Array/],
  ]) assert.throws(mistake, refusal("invalid", message), String(mistake));
  assert.equal(crowd.size, 1);
  assert.throws(() => hero.inWindow("hitt"), refusal("notFound", /`hit`/));
  await assert.rejects(engine.load(), refusal("invalid", /the address is undefined/));
  await assert.rejects(start("playgraph.wasm"), refusal("invalid", /`{ wasm }`/));
});

test("a model gets a first graph", () => {
  const { graph, text } = sources.starterGraph("my hero.glb", readFileSync("public/mannequin.glb"));
  assert.match(text, /rig: "my hero.glb"/);
  assert.equal(graph.params.get("speed"), "float");
  assert.throws(() => sources.starterGraph("notes.glb", new Uint8Array(9)), { message: /notes.glb/ });
});
