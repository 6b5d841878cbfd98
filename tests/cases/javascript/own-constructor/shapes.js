export class Dot {
  constructor(size) { this.size = size; }
  static blank() {} // of Dot
  copy() {} // of Dot
  clone() {
    this.constructor.blank();
    return new this.constructor(1).copy();
  }
}
export class Line {
  static blank() {}
  copy() {}
}
