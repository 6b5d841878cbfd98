import { type Animal, type Cage, Cat, Dog, Keeper, Lion, adopt, isDog, tagged } from "./zoo.js";
import * as zoo from "./zoo.js";

export async function round(cage: Cage<Cat>, pens: Map<string, Dog[]>, pet: Cat | Dog, any: Animal, cat: Cat) {
  cage.open((animal) => animal.feed());
  cage.open(() => new Dog()).feed();
  pens.get("a")?.forEach((dog) => dog.feed());
  for (const [, [first]] of pens) first.feed();
  (await adopt()).feed();
  new Lion().copy().roar();
  any.feed();
  any.onWake?.();
  if (cat instanceof Lion) cat.feed();
  if (isDog(pet)) pet.feed();
  cat.age = 2;
  console.log(cat.age);
  Keeper.Night.feed();
  const shift = {} as zoo.Keeper.Night.Shift;
  if (pet.kind === "dog") return shift;
  pet.feed();
}

export function operators(some: Partial<Dog>, made: ReturnType<typeof make>, named: Record<string, Cat>, Dog: () => void) {
  some.feed?.();
  made.pet.feed();
  named.tom.feed();
  Dog();
}

function make() {
  return { pet: new Lion() };
}

export const stray: Animal = {
  feed() {},
};

export class Stall {
  @tagged
  clean(dog?: Dog): number {
    return 1 + dog!.feed.length;
  }
}

export const sleeper: Animal = {
  feed() {},
  onWake() {},
};
