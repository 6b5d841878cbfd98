const Works = require("./plant");
const parts = require("./parts");

function report() {}

const pump = new parts.Pump();
const works = new Works(pump, report);
works.add(new parts.Fan());
works.start().run();
new parts.Tap().shut();
console.log(pump.level);
for (const drop of pump) console.log(drop);

/** @param {import("./parts").Fan} given */
exports.documented = (given) => given.run();

exports.byMembers = function (thing) {
  thing.spin();
  thing.run();
};

exports.unknown = (thing) => thing.run();
