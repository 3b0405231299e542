// The demo and the test page, as Vite builds them, in headless Chromium. Screenshots go in $PICTURES.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { chromium } from "playwright-core";
import { build, preview } from "vite";

import { text } from "./support.js";

const config = { logLevel: "error", worker: { format: "es" }, build: { rollupOptions: { input: ["index.html", "test/page/index.html"] } } };
await build(config);
const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--no-sandbox", "--enable-unsafe-swiftshader"] });
after(() => Promise.all([browser.close(), server.close()]));

async function open(context, path) {
  const [page, problems] = [await browser.newPage({ viewport: { width: 800, height: 450 } }), []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (line) => (line.type() === "error" || line.text().match(/^playgraph|INVALID/)) && problems.push(line.text()));
  context.after(() => page.close().then(() => assert.deepEqual(problems, [])));
  await page.goto(`http://127.0.0.1:${server.httpServer.address().port}/${path}`);
  return page;
}

const picture = (page, name) => page.screenshot({ path: `${process.env.PICTURES}/${name}.png` });

test("the recorded run gives Rust's hashes, in a page and in a worker", async (context) => {
  const page = await open(context, "test/page/index.html");
  for (const play of ["playHere", "playInWorker"]) {
    assert.equal(await page.evaluate(([play, script]) => window[play](script), [play, text("tests/hosts/run.txt")]), text("tests/hosts/hashes.txt"));
  }
});

test("the manual's code runs", async (context) => {
  const [page, logged] = [await open(context, "test/page/index.html"), []];
  page.on("console", (line) => logged.push(line.text()));
  await page.evaluate(() => (history.replaceState(null, "", "/"), window.runManual()));
  assert.match(logged.join("\n"), /enter move[^]*It is 1\.[789] m tall/);
});

test("a crowd's member is drawn as a skinned mesh is, with its props, morphs and shadow", async (context) => {
  const page = await open(context, "test/page/index.html");
  const [differing, covered] = await page.evaluate(() => window.drawBothWays());
  assert.ok(covered > 15_000 && differing < covered / 500, `${differing} of ${covered} pixels differ`);
});

test("keys steer the demo's hero, and a dropped model takes its place", async (context) => {
  const page = await open(context, "?crowd=40");
  const says = (pattern) => page.locator("aside", { hasText: pattern }).waitFor();
  await says(/hero: move at 0.0, 0.0/);
  await page.keyboard.down("Shift");
  await page.keyboard.down("KeyD");
  await says(/at [2-9]\.\d, \S+ after [1-9]/);
  await page.keyboard.press("KeyE");
  await says(/at ([4-9]|\d\d)\.\d,/);
  await picture(page, "running");
  await page.keyboard.up("KeyD");
  await page.keyboard.press("Space");
  await says(/hero: roll/);

  const drop = async (name, bytes) => {
    const dataTransfer = await page.evaluateHandle(([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      return transfer;
    }, [name, bytes.toString("base64")]);
    await page.dispatchEvent("canvas", "drop", { dataTransfer });
  };
  await drop("notes.glb", Buffer.from("no model"));
  await says(/footsteps\s*notes.glb: /);
  await drop("dropped.glb", readFileSync("public/mannequin.glb"));
  await says(/dropped.glb: /);
  await page.keyboard.down("KeyS");
  await says(/dropped.glb: \w+ at \S+ [1-9]/);
  await picture(page, "dropped");
});
