export interface Loaf {
  kind: "loaf";
  weight: number;
  crust?: { dark: boolean };
}
export interface Bun {
  kind: "bun";
  weight: number;
}
export enum Stage {
  Raw,
  Baked = Raw + 1,
}
export const OVEN = {
  heat: {
    top: 220,
  },
} as const;
export let batches = 0;
export class Tray {
  count = 0;
  constructor(readonly owner: string) {}
  fill() {
    this.count += 1;
    batches++;
  }
}
export class BigTray extends Tray {}
