export class Jug {
  pour() {} // Jug
}
export class Kettle {
  pour() {} // Kettle
}
