export function label(): string {
  return "é";
}
