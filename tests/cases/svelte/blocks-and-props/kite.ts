export class Kite {
  rise() {}
}
export class Bread {
  rise() {}
}
