class Cat {
  readonly isWild = true;
  feed() {}
}
class Dog {
  readonly isWild = false;
  feed() {}
}
export function visit(guest: Cat | Dog) {
  let pet: Cat | Dog = new Dog();
  pet.feed();
  if (guest.isWild) guest.feed();
}
