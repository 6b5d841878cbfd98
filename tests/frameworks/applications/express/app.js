const express = require("express");
const { API } = require("./paths");
const routers = require("./routes");

const app = express();
const office = express();

function log(request, response, next) {
  next();
}

app.use(log);
app.get("/", (request, response) => response.send("home"));
for (const { path, router } of routers) app.use(API + path, log, router);
require("./routes/tides")(app);
office.post("/shifts/:day", function plan(request, response) {});
app.use("/office", office);
app.listen(3000);
