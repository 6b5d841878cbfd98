module.exports = function (server) {
  server.get("/tides/:harbour", (request, response) => {});
};
