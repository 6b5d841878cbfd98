const { Router } = require("express");

const boats = Router();
const decks = Router({ mergeParams: true });
const guarded = (fn) => (request, response, next) => fn(request, response).catch(next);

async function show(request, response) {}
const scrap = guarded(async (request, response) => {});

boats.route("/:name").get(show).delete(scrap);
decks.get(["/", "/all"], (request, response) => {});
boats.use("/:name/decks", decks);

module.exports = boats;
