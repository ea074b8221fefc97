// Source and machine code side by side. Choosing in one, or in the chart, chooses in the others.

/**
 * @param {Detail} detail
 * @param {Code | undefined} code
 * @param {string} unit
 */
function showPanes(detail, code, unit) {
  const names = detail.files.flatMap(({ path, lines }) => lines.map((_, index) => `${path}:${index + 1}`));
  const operations = code?.words.flatMap((word) => word.operations.map((operation) => ({ word, operation }))) ?? [];
  fill(byId("source"), sourceRows(detail, code));
  fill(byId("code"), code ? codeRows(code) : []);
  byId("fields").replaceChildren(element("div", { class: "heading" }, code ? "Choose an instruction to see its bits." : ""));
  byId("chart").replaceChildren();
  if (code) drawChart(code, unit, (line) => names[line] ?? "");
  const instructionRows = byId("code").querySelectorAll(".row");

  /**
   * @param {number | undefined} line
   * @param {number | undefined} focus The index of an instruction. Without one, the line's first is taken.
   */
  const choose = (line, focus) => {
    for (const old of document.querySelectorAll(".chosen, .focused")) old.classList.remove("chosen", "focused");
    const own = [...operations.keys()].filter((index) => operations[index]?.operation.lines.includes(line ?? -1));
    const marked = [...document.querySelectorAll(`:is(#source, #chart) [data-line="${line}"]`)];
    for (const row of [...marked, ...own.map((index) => instructionRows[index])]) row?.classList.add("chosen");
    const index = focus ?? own[0] ?? -1;
    instructionRows[index]?.classList.add("focused");
    for (const row of [byId("source").querySelector(".chosen"), instructionRows[index]]) reveal(row);
    const chosen = operations[index];
    if (code && chosen) showFields(code, chosen.word, chosen.operation);
  };

  byId("detail").onclick = (event) => {
    const clicked = /** @type {Element} */ (event.target).closest("[data-line], [data-index]");
    const [line, index] = [clicked?.getAttribute("data-line"), clicked?.getAttribute("data-index")];
    if (index) choose(operations[Number(index)]?.operation.lines[0], Number(index));
    else if (line) choose(Number(line), undefined);
  };
  const peak = code?.costs.reduce((best, cost) => ((cost[1] ?? 0) > (best[1] ?? 0) ? cost : best), [-1, 0, 0]);
  choose(peak?.[0] ?? detail.messages[0]?.line ?? undefined, undefined);
}

/**
 * Scrolls a row to the middle of its pane, unless it is in view.
 * @param {Element | null | undefined} row
 */
function reveal(row) {
  const pane = row?.parentElement;
  if (!row || !pane) return;
  const below = row.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  if (below < 0 || below + row.clientHeight > pane.clientHeight) pane.scrollTop += below - pane.clientHeight / 2;
}

/**
 * @param {string | number} text
 * @param {string} level
 */
function numberCell(text, level) {
  return element("span", { class: `number ${level}` }, `${text}`);
}

/**
 * @param {Detail} detail
 * @param {Code | undefined} code
 */
function sourceRows(detail, code) {
  const pressures = new Map(code?.costs.map(([line, pressure]) => [line, pressure]));
  let line = -1;
  return detail.files.flatMap(({ path, lines }) => [
    element("div", { class: "heading" }, ` line   live  ${path}`),
    ...lines.map((text, index) => {
      const pressure = pressures.get(++line);
      const live = numberCell(pressure ?? "", code && pressure ? severityOf(code, pressure) : "");
      return element("div", { class: "row", "data-line": line }, numberCell(index + 1, "dim"), live, text);
    }),
  ]);
}

/** @param {Code} code */
function codeRows(code) {
  const rows = code.header.map((text) => element("div", { class: "heading" }, `; ${text}`));
  let index = 0;
  /** @type {boolean | undefined} */
  let inPreamble;
  for (const word of code.words.filter(({ operations }) => operations.length > 0)) {
    const part = word.preamble ? "preamble, run once for each draw or dispatch" : "main part";
    if (word.preamble !== inPreamble) rows.push(element("div", { class: "heading" }, `   at   live  ${part}`));
    inPreamble = word.preamble;
    for (const [position, { live, text }] of word.operations.entries()) {
      const offset = numberCell(position === 0 ? word.offset.toString(16) : "", "dim");
      rows.push(element("div", { class: "row", "data-index": index++ }, offset, numberCell(Math.ceil(live), ""), text));
    }
  }
  return rows;
}

/**
 * @param {Code} code
 * @param {Word} word
 * @param {Operation} operation
 */
function showFields(code, word, operation) {
  const row = (/** @type {string} */ tag, /** @type {string[]} */ cells) =>
    element("tr", {}, ...cells.map((text) => element(tag, {}, text)));
  const fields = operation.fields.map((index) => row("td", code.fields[index] ?? []));
  byId("fields").replaceChildren(
    element("div", { class: "heading" }, `${operation.text}\n${word.bytes.replace(/../g, "$& ")}`),
    element("table", {}, row("th", ["field", "bits", "value", "meaning"]), ...fields),
  );
}
