export class Query<T> {
  run(): T[] { return []; }
}
export class Lease {
  run(): void {}
  [Symbol.dispose](): void {}
}
export interface Row { id: number }
export function sql<T>(text: TemplateStringsArray, ...values: unknown[]): Query<T> { return new Query<T>(); }
export function lease(): Lease { return new Lease(); }
export function limit(): number { return 3; }
