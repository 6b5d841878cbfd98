import React from "react";
import { BigTray, OVEN, Stage, type Bun, type Loaf } from "./model";

function Label({ text }: { text: string }) {
  return null;
}
type ScaleProps = {
  weight: number;
};
const Scale: React.FC<ScaleProps> = (props) => <Label text={String(props.weight)} />;
class Shelf extends React.Component<{ loaf: Loaf }, { open: boolean }> {
  render() {
    this.setState({ open: true });
    return this.props.loaf.crust?.dark;
  }
}
export function weigh(loaf: Readonly<Loaf>, bun: Partial<Bun>, tray: BigTray, weight: number) {
  const { weight: grams } = loaf;
  bun.weight = grams;
  bun["weight"];
  const made: Loaf | Bun = { kind: "bun", weight };
  tray.owner;
  OVEN.heat.top;
  return <Scale weight={Stage.Raw} />;
}
