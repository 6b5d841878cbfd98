const router = require("express").Router();

const controller = {
  sell(request, response) {},
  anything(request, response) {},
};

router.post("/", controller.sell);
router.all("/echo", controller.anything);

module.exports = { router };
