export type Step = () => void;
export function wash() {}
export function rinse() {}
export function spin() {}
export function dry() {}
export function fold() {}
