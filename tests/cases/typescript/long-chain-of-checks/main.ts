type Check =
  | { kind: "a" }
  | { kind: "b" }
  | { kind: "c" }
  | { kind: "d" }
  | { kind: "e" }
  | { kind: "f" }
  | { kind: "g" }
  | { kind: "h" }
  | { kind: "i" }
  | { kind: "j" }
  | { kind: "k" }
  | { kind: "l" }
  | { kind: "m" }
  | { kind: "n" }

export function run(check: Check) {
  if (check.kind === "a") return;
  if (check.kind === "b") return;
  if (check.kind === "c") return;
  if (check.kind === "d") return;
  if (check.kind === "e") return;
  if (check.kind === "f") return;
  if (check.kind === "g") return;
  if (check.kind === "h") return;
  if (check.kind === "i") return;
  if (check.kind === "j") return;
  if (check.kind === "k") return;
  if (check.kind === "l") return;
  if (check.kind === "m") return;
  return check.kind;
}
