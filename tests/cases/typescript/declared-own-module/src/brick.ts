import type { Oven } from "kiln";

export class BrickOven implements Oven {
  heat(): void {}
}

export function bake(oven: Oven) {
  oven.heat();
}
