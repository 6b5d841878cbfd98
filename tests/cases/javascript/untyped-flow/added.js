const { Fan } = require("./parts");

Array.prototype.drain = function () {};
Fan.prototype.oil = function () {};
function vent() {}
Object.defineProperty(exports, "air", { get: () => vent });

[].drain();
new Fan().oil();
require("./added").air();
