export function ring() {}
