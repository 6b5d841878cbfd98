declare module "kiln" {
  export interface Oven {
    heat(): void;
  }
}
