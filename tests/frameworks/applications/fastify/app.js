import Fastify from "fastify";
import { letters } from "./letters.js";
import parcels from "./parcels.js";
import shared from "./shared.js";

const server = Fastify();

server.get("/", async () => "home");
server.register(
  async (api) => {
    api.register(letters, { prefix: "/letters" });
    api.register(parcels, { prefix: "/parcels" });
  },
  { prefix: "/api" },
);
server.register(shared, { prefix: "/ignored" });
await server.listen({ port: 3000 });
