const { Fan } = require("./parts");

function Mount(part) {
  part.run();
}

function Bracket() {
  Mount.call(this, new Fan());
}

exports.read = (gauge) => gauge.level;
