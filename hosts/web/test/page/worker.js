import { start } from "playgraph";

import { playRecordedRun } from "../recorded.js";

onmessage = async ({ data }) => postMessage(playRecordedRun(await (await start()).load("/graph.playgraph"), data));
