import { fileURLToPath } from "node:url";

export default { resolve: { alias: [{ find: /^~tools\/(.*)/, replacement: fileURLToPath(new URL("./src/tools/$1", import.meta.url)) }] } };
