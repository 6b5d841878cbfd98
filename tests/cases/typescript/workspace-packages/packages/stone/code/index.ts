import { Grain } from "#grain";

export function grind<T extends { sift(): void } = Grain>(): { [K in "flour" as `fine${Capitalize<K>}`]: T } {
  new Grain().sift();
  throw new Error();
}
