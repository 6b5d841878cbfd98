// Loaded into the user's Node with --require. Writes the route tables of Express and Fastify when the program ends,
// or when it is about to listen. Each line is JSON: method, pattern, and the handler's file and first line.
const fs = require("node:fs");
const inspector = require("node:inspector");
const Module = require("node:module");
const net = require("node:net");
const path = require("node:path");
const { fileURLToPath } = require("node:url");

const root = process.env.EDGEWISE_ROUTES_ROOT;
const apps = [];
const mounts = new Map(); // by router: each prefix and what is mounted there
const declared = new Map(); // by router: its routes
const rows = [];

function note(table, key, entry) {
  table.set(key, [...(table.get(key) ?? []), entry]);
}

function watchExpress(express) {
  const router = express.Router.prototype?.route ? express.Router.prototype : express.Router;
  const { use, route } = router;
  const { init, use: useOnApp } = express.application;
  router.use = function (...given) {
    const [prefix, ...children] = typeof [given[0]].flat()[0] === "function" ? ["", ...given] : given;
    for (const child of children.flat(Infinity)) note(mounts, this, [prefix, child]);
    return use.apply(this, given);
  };
  router.route = function (pattern) {
    const made = route.call(this, pattern);
    note(declared, this, made);
    return made;
  };
  express.application.init = function () {
    apps.push(this);
    return init.call(this);
  };
  express.application.use = function (...given) {
    const result = useOnApp.apply(this, given);
    for (const child of given.filter((each) => apps.includes(each))) {
      apps.splice(apps.indexOf(child), 1);
      note(mounts, routerOf(this), [child.mountpath, routerOf(child)]);
    }
    return result;
  };
}

function routerOf(app) {
  return app._router ?? (app.lazyrouter ? undefined : app.router);
}

function walk(router, prefix) {
  for (const route of declared.get(router) ?? []) {
    const last = new Map(route.stack.map((layer) => [layer.method?.toUpperCase() ?? "*", layer.handle]));
    const methods = last.size > 20 ? [["*", last.get("GET")]] : last;
    for (const pattern of [route.path].flat()) {
      for (const [method, handler] of methods) rows.push([method, prefix + pattern, handler]);
    }
  }
  for (const [prefixes, child] of mounts.get(router) ?? []) {
    for (const each of [prefixes].flat()) walk(child, prefix + String(each).replace(/\/$/, ""));
  }
}

const load = Module._load;
let hasExpress = false;
Module._load = function (request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (!hasExpress && request.endsWith("lib/express") && loaded.Router) {
    hasExpress = true;
    watchExpress(loaded);
  }
  return loaded;
};

require("node:diagnostics_channel").subscribe("fastify.initialization", ({ fastify }) => {
  fastify.addHook("onRoute", ({ method, url, handler }) => {
    for (const each of [method].flat()) if (each !== "HEAD") rows.push([each, url, handler]);
  });
});

function write() {
  for (const app of apps) walk(routerOf(app), "");
  const session = new inspector.Session();
  const files = new Map();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, params.url));
  const ask = (method, params) => {
    let answer;
    session.post(method, params, (_, result) => (answer = result));
    return answer;
  };
  const properties = (objectId) => ask("Runtime.getProperties", { objectId, ownProperties: true });
  const internal = (id, name) => properties(id).internalProperties?.find((each) => each.name === name)?.value;
  // A nameless function that closes over one function and nothing else is a wrapper around that.
  const place = (id, isNamed) => {
    const [scope] = properties(internal(id, "[[Scopes]]")?.objectId ?? id).result;
    const held = scope?.value?.description?.startsWith("Closure") ? properties(scope.value.objectId).result : [];
    const isWrapper = !isNamed && held.length === 1 && held[0].value?.type === "function" && /^(f|fn|func|handler)$/.test(held[0].name);
    return isWrapper ? place(held[0].value.objectId, false) : internal(id, "[[FunctionLocation]]")?.value;
  };
  ask("Debugger.enable");
  for (const [method, pattern, handler] of rows) {
    globalThis.edgewiseHandler = handler;
    const found = place(ask("Runtime.evaluate", { expression: "edgewiseHandler" }).result.objectId, handler.name);
    const url = files.get(found?.scriptId) ?? "";
    const file = path.relative(root, url.startsWith("file:") ? fileURLToPath(url) : url);
    // NestJS hands Express a function of its own, so its routes are compared without their handlers.
    const isOwn = !file.startsWith("..") && !file.includes("node_modules");
    if (isOwn || file.includes("@nestjs")) {
      const row = [method, pattern.replace(/(.)\/$/, "$1"), ...(isOwn ? [file, found.lineNumber + 1] : ["", 0])];
      fs.appendFileSync(process.env.EDGEWISE_ROUTES_LOG, JSON.stringify(row) + "\n");
    }
  }
  session.disconnect();
}

process.once("exit", () => (apps.length || rows.length) && write());
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (...given) {
  return apps.length || rows.length ? process.exit(0) : listen.apply(this, given);
};
