/**
 * @template S, T
 * @param {S} first
 * @param {T} second
 * @returns {T}
 */
const latter = (first, second) => second;

/**
 * @param {Object.<string, Jug>} shelf
 * @param {Object} options
 * @param {Kettle} options.hot
 */
export function fill(shelf, { hot }) {
  shelf.top.pour();
  hot.pour();
  latter(hot, shelf.top).pour();
}
