export class Walker {
  visit(kind: string) {
    (this as any)[`visit${kind}`]();
  }
  visitRoot() {}
  leave() {}
}
export class Printer extends Walker {
  visitLeaf() {}
}
export class Other {
  visitLeaf() {}
}
