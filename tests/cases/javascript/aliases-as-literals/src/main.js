import { use as heat } from "#oven/heat";
import { use as tin } from "pans/tin";
import { use as scale } from "Scale";
import { use as whisk } from "~tools/whisk";
import { use as timer } from "timer";
import { use as rise } from "yeast";

heat();
tin();
scale();
whisk();
timer();
rise();
