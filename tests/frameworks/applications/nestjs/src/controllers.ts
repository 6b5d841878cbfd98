import { Controller, Delete, Get, Post, VERSION_NEUTRAL, Version } from "@nestjs/common";

const PATIENTS = "patients";

@Controller({ path: "health", version: VERSION_NEUTRAL })
export class HealthController {
  @Get()
  check() {}
}

class Listed {
  @Get()
  list() {}
}

@Controller(PATIENTS)
export class PatientsController extends Listed {
  @Get(":id")
  show() {}

  @Version("3")
  @Delete(":id")
  forget() {}
}

@Controller({ path: `${PATIENTS}/:id/visits`, version: "2" })
export class VisitsController {
  @Post(["", "new"])
  book() {}
}
