const { Fan } = require("./parts");
const kSpare = Symbol("spare");

module.exports = class Plant {
  constructor(first, done) {
    this.first = first;
    this.done = done;
    this.extras = [];
    this.named = new Map();
    this[kSpare] = new Fan();
  }

  add(extra) {
    this.extras.push(extra);
    this.named.set("last", extra);
  }

  start() {
    this.first.run();
    this.extras.forEach((each) => each.run());
    this.named.get("last").run();
    this[kSpare].run();
    this.done();
    return this.first;
  }
};
