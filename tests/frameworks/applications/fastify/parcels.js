function weigh() {}

export default function (fastify, options, done) {
  fastify.route({ method: ["PUT", "PATCH"], url: "/:id/weight", handler: weigh });
  done();
}
