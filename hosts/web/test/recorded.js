// Plays tests/hosts/run.txt, in Node, a page or a worker.

import { Crowd } from "playgraph";

export function playRecordedRun(graph, script) {
  const crowd = new Crowd(graph);
  let [printed, events] = ["", 0];
  crowd.onEvent = () => events++;
  const hex = (hash) => hash.toString(16).padStart(16, "0");
  for (const [call, ...words] of script.split("\n").map((line) => line.split(" "))) {
    const [one, name, numbers] = [crowd.characters[words[0]], words[1], words.map(Number)];
    ({
      spawn: () => crowd.spawn(),
      float: () => one.set(name, numbers[2]),
      int: () => one.set(name, numbers[2]),
      bool: () => one.set(name, numbers[2] === 1),
      vec3: () => one.set(name, { x: numbers[2], y: numbers[3], z: numbers[4] }),
      fire: () => one.fire(name),
      play: () => one.play(name, words[2]),
      fade: () => one.fadeTo(name, words[2], numbers[3]),
      copy: () => crowd.characters[name].loadState(one.saveState()),
      step: () => Array.from({ length: numbers[1] }, () => crowd.step(numbers[0])),
      hash: () => crowd.characters.forEach((own) => (printed += `${hex(own.checksum())} ${hex(own.poseHash())} ${events}\n`)),
    })[call]?.();
  }
  crowd.dispose();
  return printed;
}
