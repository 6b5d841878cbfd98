module.exports = [
  { path: "/boats", router: require("./boats") },
  { path: "/tickets", router: require("./tickets").router },
];
