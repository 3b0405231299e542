import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import { Crowd, Skin, start } from "playgraph";
import { start as startWithSources } from "playgraph/sources";

import { playRecordedRun } from "./recorded.js";
import { inRepository, text } from "./support.js";

const [engine, sources] = [await start(), await startWithSources()];
const graph = await engine.load("public/graph.playgraph");
const refusal = (status, message) => ({ name: "PlaygraphError", status, message });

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
    if (request.url === "/a%20b/hero.ron") response.end('Graph(rig: "../no #1.glb", root: Rest)');
    else response.writeHead(request.url === "/page" ? 200 : 404, { "content-type": "text/html" }).end("<html>");
  }).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await new Promise((resolve) => server.on("listening", resolve));
  const site = `http://127.0.0.1:${server.address().port}`;
  await assert.rejects(sources.load(`${site}/a b/hero.ron`), refusal("io", /\d\/no%20%231.glb: .*404/));
  await assert.rejects(engine.load(`${site}/page`), refusal("io", /web page/));
  await assert.rejects(engine.load(`${site}/a b/hero.ron`), refusal("invalid", /hero.ron: this is not a bundle/));
  assert.throws(() => engine.loadBytes(readFileSync("public/graph.playgraph").subarray(0, 999)), refusal("invalid", /damaged/));
});

test("mistakes throw, and change nothing", async () => {
  const crowd = new Crowd(graph);
  const [first, second] = [crowd.spawn(), crowd.spawn()];
  assert.throws(() => first.set("sped", 1), refusal("notFound", /`speed`/));
  assert.throws(() => first.set("combo", 1.5), { message: /combo/ });
  assert.throws(() => first.set("speed", undefined), refusal("invalid", /speed/));
  assert.throws(() => first.play("gesture", "wave", { ease: "bouncy" }), refusal("invalid", /Ease/));
  assert.throws(() => first.poseEvery(-1), refusal("invalid", /rate/));
  assert.throws(() => graph.joint("haed"), refusal("notFound", /`head`/));
  assert.throws(() => crowd.set(["speed"], new Float32Array(3)), refusal("invalid", /3 values for 2/));
  assert.throws(() => crowd.spawn(sources.loadBytes(readFileSync("public/graph.playgraph"))), refusal("handle", /another engine/));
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
    crowd.palettes(new Skin(graph, [0], Array(16).fill(0)), 4e6 * (1 + heard.length));
    const { kind, name, clip, play, seconds, weight, isOutgoing } = event;
    heard.push([event.character, kind, name, clip, play, seconds, weight, isOutgoing, ...["to", "loudness", "x"].map((key) => event.value(key))]);
  };
  crowd.advance(0.25);
  assert.deepEqual(heard, [0, 2].map((i) => [all[i], "clip", "greet", "wave", plays[i], 0.125, 1, false, "crowd", 0.5, undefined]));
  crowd.dispose();
});

test("a character answers for its state, windows and root motion", () => {
  const crowd = new Crowd(graph);
  const [idle, hero] = [crowd.spawn(), crowd.spawn()];
  crowd.set(["aim_pitch", "roll"], Float32Array.of(5, 0, 10, 1));
  hero.setSpeed(2);
  crowd.step(0.25);
  assert.deepEqual([idle, hero].map((one) => [one.state("body"), one.inWindow("dodging"), one.get("aim_pitch")]), [["move", false, 5], ["roll", true, 10]]);
  assert.ok(hero.rootMotion().z > 0.5 && crowd.rootMotions()[7] === hero.rootMotion().z);
  assert.ok(hero.saveState("logic").length < hero.saveState().length);
  assert.deepEqual([graph.params.get("gaze"), graph.clips.get("walk"), graph.warnings.every((line) => line.length > 0)], ["vec3", 1, true]);
});

test("a model gets a first graph", () => {
  const { graph, text } = sources.starterGraph("my hero.glb", readFileSync("public/mannequin.glb"));
  assert.match(text, /rig: "my hero.glb"/);
  assert.equal(graph.params.get("speed"), "float");
  assert.throws(() => sources.starterGraph("notes.glb", new Uint8Array(9)), { message: /notes.glb/ });
});
