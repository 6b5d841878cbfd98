import { reset } from "./Timer.svelte";

reset();
