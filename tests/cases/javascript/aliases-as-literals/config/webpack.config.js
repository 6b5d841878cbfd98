const path = require("path");
const source = path.join(__dirname, "..", "src");

module.exports = { resolve: { alias: { Scale$: `${source}/scale.js` } } };
