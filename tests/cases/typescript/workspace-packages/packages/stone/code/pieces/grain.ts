export class Grain {
  sift(): void {}
}
