/** @import { Jug as First, Kettle } from "./vessels.js" */
/** @import * as all from "./vessels.js" */

/**
 * @typedef {Object} Tray
 * @property {First} left
 * @property {Kettle[]} rest
 */

/**
 * @param {Tray} tray
 * @param {all.Kettle} spare
 */
export function serve(tray, spare) {
  tray.left.pour();
  for (const each of tray.rest) each.pour();
  spare.pour();
}
