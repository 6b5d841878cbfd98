export class Pet {
  call() {}
}
export class Cat extends Pet {
  readonly kind = "cat";
  call() {}
}
export class Dog extends Pet {
  readonly kind = "dog";
  call() {}
}
export function isCat(pet: Pet): pet is Cat { return pet instanceof Cat; }
export function checkDog(pet: Pet): asserts pet is Dog {}
