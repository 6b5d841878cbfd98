import plugin from "fastify-plugin";

export default plugin(async (fastify) => {
  fastify.get("/stamps", async () => []);
});
