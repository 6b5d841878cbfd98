import { Cat, Lion } from "./zoo.js";

declare global {
  interface String {
    purr(): void;
  }
}

declare function assertLion(cat: Cat): asserts cat is Lion;

export function check(cat: Cat, other: Cat) {
  "a".purr();
  assertLion(cat);
  cat.feed();
  if (other instanceof Lion) other.copy();
  else return;
  other.feed();
}

export class Den {
  constructor(private kind: typeof Lion) {}
  fill = () => new this.kind();
}
