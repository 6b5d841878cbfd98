import * as commands from "./commands";

interface Hooks {
  done(): void;
}

interface Other {
  done(): void;
}

function finish() {}
function decoy() {}
function trim() {}

const hooks: Hooks = { done: finish };
const other: Other = { done: decoy };

function call(given: Hooks) {
  given.done();
}

function take({ done }: Hooks) {
  done();
}

function pipe(...steps: Array<() => void>) {
  steps.reduce((_, step) => step(), undefined as void);
}

class Money {
  toString() { return ""; }
  toJSON() { return 0; }
  *[Symbol.iterator]() {}
}

export function run(name: string, money: Money) {
  pipe(trim);
  document.addEventListener("load", { handleEvent: finish });
  console.log({ handleEvent: decoy });
  (commands as any)[name]();
  `${money}`;
  JSON.stringify(money);
  return [...money];
}
