/** The character that the keys steer. */

import type { Graph } from "playgraph";
import { Animator, type LoadedModel } from "playgraph/three";
import { Box3, Group, MathUtils } from "three";

const [WALK, RUN] = [1.5, 3.5];
const HEIGHT = 1.8;
const TURN_RATE = 10;

export class Hero extends Group {
  footsteps = 0;
  readonly #animator: Animator;

  constructor(private readonly graph: Graph, model: LoadedModel) {
    super();
    this.#animator = new Animator(graph, model);
    this.#animator.onEvent = (event) => {
      if (event.kind === "clip" && event.name === "step") this.footsteps++;
    };
    // A dropped model may be of any size.
    this.#animator.update(0);
    model.scene.updateMatrixWorld(true);
    const { min, max } = new Box3().setFromObject(model.scene, true);
    if (max.y > min.y) this.scale.setScalar(HEIGHT / (max.y - min.y));
    model.scene.traverse((object) => Object.assign(object, { castShadow: true, frustumCulled: false }));
    this.add(model.scene);
    this.rotation.order = "YXZ";
  }

  /** Its machine's state. A dropped model's graph may have no machine. */
  get state(): string {
    try {
      return this.#animator.character.state("body") ?? "move";
    } catch {
      return "move";
    }
  }

  press(key: string): void {
    const trigger = { Space: this.graph.params.has("roll") ? "roll" : "jump", KeyF: "attack" }[key];
    if (trigger && this.graph.params.has(trigger)) this.#animator.character.fire(trigger);
    const wave = [...this.graph.clips.keys()].find((name) => /wave/i.test(name));
    if (key === "KeyE" && wave) this.#animator.character.play("gesture", wave);
  }

  update(seconds: number, held: ReadonlySet<string>): void {
    const axis = (plus: string, minus: string): number => Number(held.has(plus)) - Number(held.has(minus));
    const [x, z] = [axis("KeyD", "KeyA"), axis("KeyS", "KeyW")];
    const speed = x === 0 && z === 0 ? 0 : held.has("ShiftLeft") ? RUN : WALK;
    if (speed > 0) {
      const turn = MathUtils.euclideanModulo(Math.atan2(x, z) - this.rotation.y + Math.PI, 2 * Math.PI) - Math.PI;
      this.rotation.y += MathUtils.clamp(turn, -TURN_RATE * seconds, TURN_RATE * seconds);
    }
    const { character } = this.#animator;
    const hasSpeed = this.graph.params.has("speed");
    if (hasSpeed) character.set("speed", speed);
    this.#animator.update(seconds);
    this.#animator.moveByRootMotion(this);
    // Clips that are in place leave the move to the game.
    const share = this.state === "move" ? 1 - character.rootMotion().weight : 0;
    this.translateZ((hasSpeed ? character.getFloat("speed") : speed) * share * seconds);
  }

  override dispose(): void {
    this.#animator.dispose();
    this.removeFromParent();
  }
}
