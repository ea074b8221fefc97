// The page's data, and what all its parts use. The files of this folder are joined into one script.

/**
 * @typedef {{file: string, entry: ?string, variant?: string, target: string, error?: string, unsupported?: boolean,
 *   instructions?: number, registers?: number, occupancy?: number, spills?: number, early_depth?: boolean}} Figures
 * @typedef {{name: string, records: Figures[], block: HTMLElement}} Shader
 * @typedef {{text: string, live: number, lines: number[], fields: number[]}} Operation
 * @typedef {{offset: number, bytes: string, preamble: boolean, operations: Operation[]}} Word
 * @typedef {{target: string, header: string[], costs: [number, ?number, number][], steps: [number, number][],
 *   limit: number, words: Word[], fields: string[][]}} Code
 * @typedef {{level: string, text: string, notes: string[], target: ?string, line: ?number}} Note
 * @typedef {{files: {path: string, lines: string[]}[], messages: Note[], programs: Code[]}} Detail
 * @typedef {[name: string, gpu: string, unit: string]} Target
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Strings among the children become text, never markup.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
  const isDrawn = ["svg", "rect", "line", "text", "title"].includes(tag);
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * As `replaceChildren`, for more nodes than a call can have arguments.
 * @param {Element} parent
 * @param {Node[]} children
 */
function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** @param {string} base64 */
function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/**
 * @param {HTMLElement} block
 * @returns {Promise<unknown>}
 */
function unpack(block) {
  const packed = new Blob([bytesOf(block.dataset.packed ?? "")]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("deflate-raw"))).json();
}

/** @param {number} fraction */
function percent(fraction) {
  return `${Math.round(100 * fraction)}%`;
}

/**
 * The class for a number of live registers: past the spill limit, past full occupancy, or neither.
 * @param {Code} code
 * @param {number} pressure
 */
function severityOf(code, pressure) {
  if (pressure > code.limit) return "error";
  return pressure > (code.steps[0]?.[0] ?? Infinity) ? "warning" : "";
}
