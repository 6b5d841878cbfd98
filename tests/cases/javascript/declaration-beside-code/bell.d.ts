export function ring(): void;
