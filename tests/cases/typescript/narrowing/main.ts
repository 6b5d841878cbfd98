import { Cat, Dog, Pet, checkDog, isCat } from "./pets";

export function selected(pets: Pet[], litters: Dog[][]) {
  pets.filter(isCat).forEach((cat) => cat.call());
  pets.filter((pet) => pet instanceof Dog).map((dog) => dog.call());
  pets.find(isCat)?.call();
  if (pets[0] instanceof Dog) pets[0].call();
  litters.flat()[0].call();
}

export function tested(pet: Pet, home: { pet?: Pet }) {
  const purrs = pet instanceof Cat;
  if (purrs) pet.call();
  if (home?.pet instanceof Cat) home.pet.call();
  switch (true) {
    case pet instanceof Dog:
      pet.call();
  }
  checkDog(pet);
  pet.call();
}

export function excluded(pet: Cat | Dog, loud: boolean) {
  if ("cat" === pet.kind) pet.call();
  switch (pet.kind) {
    case "cat":
      break;
    default:
      pet.call();
  }
  if (pet instanceof Cat) {
    if (loud) return;
    else throw new Error();
  }
  pet.call();
}

export async function awaited(first: Promise<Cat>, second: Promise<Dog>) {
  const [cat, dog] = await Promise.all([first, second]);
  cat.call();
  dog.call();
}
