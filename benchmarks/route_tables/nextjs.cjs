// Prints the routes that `next build` has compiled, each with the last part of its file's path.
const path = require("node:path");

const built = (file) => require(path.resolve(".next", file));
const shown = (route) => route.replace(/\[(?:\.\.\.)?(\w+)\]/g, "{$1}");

for (const [file, route] of Object.entries(built("app-path-routes-manifest.json"))) {
  const isPage = file.endsWith("/page");
  const methods = isPage ? ["GET"] : Object.keys(built(`server/app${file}.js`).routeModule.userland);
  for (const method of route.startsWith("/_") ? [] : methods) console.log(method, shown(route), path.basename(file));
}
for (const route of Object.keys(built("server/pages-manifest.json"))) {
  if (!/^\/(_|404|500)/.test(route)) console.log(route.startsWith("/api/") ? "*" : "GET", shown(route), "pages");
}
