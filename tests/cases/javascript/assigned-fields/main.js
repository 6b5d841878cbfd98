const hives = require("./hive");

const hive = new hives.Hive();
console.log(hive.frames);
console.log(hives.LIMIT);
console.log(hives.season);
