export function bake(): void {}
export function rise(): void {}
export function grind(): void {}
