import { ring } from "./bell.js";

ring();
