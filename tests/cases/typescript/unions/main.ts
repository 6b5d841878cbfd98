import { Drill, isDrill, isSaw, Saw, type Tool } from "./tools";

export function work(either: Saw | Drill, tested: Tool, guarded: Tool, loud: boolean) {
  either.use();
  if (tested instanceof Saw || tested instanceof Drill) {
    tested.use();
  }
  if (!isSaw(guarded) && !isDrill(guarded)) return;
  guarded.use();
  const Chosen = loud ? Drill : Saw;
  return new Chosen();
}

export function pick(loud: boolean) {
  let tool;
  if (loud) tool = new Drill();
  else tool = new Saw();
  tool.use();
}
