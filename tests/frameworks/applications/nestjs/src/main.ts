import { Module, VersioningType } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import { HealthController, PatientsController, VisitsController } from "./controllers";

@Module({ controllers: [HealthController, PatientsController, VisitsController] })
class AppModule {}

async function start() {
  const app = await NestFactory.create(AppModule);
  app.setGlobalPrefix("api", { exclude: ["health"] });
  app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
  await app.listen(3000);
}

start();
