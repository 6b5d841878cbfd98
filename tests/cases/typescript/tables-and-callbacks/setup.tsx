import { EventEmitter } from "node:events";
import { useMutation } from "library";
import { dry, fold, rinse, spin, wash } from "./steps";
import { extras, register } from "./tables";

register("dry", dry);
extras.push(fold);
const door = new EventEmitter();
const drum = new EventEmitter();
door.on("shut", wash);
door.on("open", rinse);
drum.on("shut", spin);

function Button({ onPress }: { onPress: () => void }) {
  onPress();
  return null;
}
export function Panel() {
  door.emit("shut");
  setTimeout(dry, 5);
  useMutation({ mutationFn: () => spin() });
  return <Button onPress={fold} />;
}
