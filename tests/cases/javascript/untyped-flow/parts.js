const { inherits } = require("node:util");

class Pump {
  run() {}
  get level() {
    return 0;
  }
  *[Symbol.iterator]() {}
}

class Fan {
  run() {}
  spin() {}
}

function Valve() {}
Valve.prototype.run = function () {};
Valve.prototype.shut = function () {
  const self = this;
  setTimeout(function () {
    self.run();
  });
};

function Tap() {
  Valve.call(this);
}
inherits(Tap, Valve);
Tap.prototype.run = function () {};

module.exports = { Pump, Fan, Tap };
