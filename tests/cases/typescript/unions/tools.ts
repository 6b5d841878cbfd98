export interface Tool {
  kind: string;
  use(): void;
}
export class Saw implements Tool {
  kind = "saw";
  teeth = 40;
  use(): void {} // Saw
}
export class Drill implements Tool {
  kind = "drill";
  speed = 2;
  use(): void {} // Drill
}
export function isSaw(tool: Tool): tool is Saw { return tool.kind === "saw"; }
export function isDrill(tool: Tool): tool is Drill { return tool.kind === "drill"; }
