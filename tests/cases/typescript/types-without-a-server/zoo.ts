export interface Animal {
  feed(): void;
  onWake?: () => void;
}

export class Cat implements Animal {
  readonly kind = "cat" as const;
  feed(): void {}
  copy(): this {
    return this;
  }
  get age(): number {
    return 1;
  }
  set age(years: number) {}
}

export class Lion extends Cat {
  constructor() {
    super();
  }
  override feed(): void {}
  roar = () => {};
}

export class Dog {
  readonly kind = "dog" as const;
  feed(): void {}
  roar(): void {}
}

export interface Cage<out T> {
  open<U>(visit: (animal: T) => U): U;
}

export namespace Keeper.Night {
  export function feed(): void {}
  export interface Shift {}
}

export const isDog = (value: unknown): value is Dog => value instanceof Dog;
export async function adopt() {
  return new Dog();
}
export function tagged(target: unknown, key: string): void {}
