import { rinse, spin, wash, type Step } from "./steps";

const byName: Record<string, Step> = { wash, rinse };
const inOrder: Step[] = [spin];
const byCode = new Map<number, Step>([[1, rinse]]);
export const extras: Step[] = [];
const registered = new Map<string, Step>();

export function register(name: string, step: Step) {
  registered.set(name, step);
}
function choose(name: string): Step {
  return byName[name];
}
export function run(name: string) {
  byName[name]();
  for (const step of inOrder) step();
  inOrder.forEach((each) => each());
  byCode.get(1)!();
  for (const [, entry] of Object.entries(byName)) entry();
  extras[0]();
  registered.get(name)?.();
  choose(name)();
}
