import { grind } from "@mill/stone";
import { Grain } from "@mill/stone/parts/grain";
import { bake } from "tools/oven";
import { rise } from "yeast";

grind();
new Grain();
bake();
rise();
preheat();
import("tools/oven").then((oven) => oven.bake());
