import { Component, Input } from "@angular/core";

export function water() {}
class Plant {
  prune() {}
}
class Tree {
  prune() {}
}

@Component({ selector: "app-pot", template: "" })
export class Pot {
  @Input() size = 1;
}

@Component({
  selector: "app-bed",
  template: `
    <p *ngFor="let plant of plants; let i = index" (click)="plant.prune()"></p>
    @for (each of plants; track each) {
      {{ each.prune() | json: water() }}
    }
    <app-pot [size]="plants.length" />
  `,
})
export class Bed {
  plants: Plant[] = [];
  water() {}
}
