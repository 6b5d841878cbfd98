export function tick() {}
