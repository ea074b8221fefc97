// The table of shaders by target.

const COLUMNS = /** @type {const} */ (["instructions", "registers", "occupancy", "spills"]);
const MOST_ROWS = 2000;

/**
 * @param {Shader[]} shaders
 * @param {Target[]} targets
 */
function showOverview(shaders, targets) {
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  const body = element("tbody", {});
  let order = [...shaders.entries()];

  const show = () => {
    const matching = order.filter(([, shader]) => shader.name.toLowerCase().includes(filter.value.toLowerCase()));
    fill(body, matching.slice(0, MOST_ROWS).map(([index, shader]) => overviewRow(index, shader, targets)));
    byId("count").textContent = `${Math.min(matching.length, MOST_ROWS)} of ${shaders.length} shown`;
  };

  /**
   * @param {string} title
   * @param {boolean} isWorstLow
   * @param {(shader: Shader) => string | number | undefined} key
   */
  const heading = (title, isWorstLow, key) => {
    const cell = element("th", { class: title === COLUMNS[0] ? "first" : "" }, element("button", {}, title));
    cell.addEventListener("click", () => {
      const current = cell.getAttribute("aria-sort");
      const ascends = current ? current === "descending" : isWorstLow;
      document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", ascends ? "ascending" : "descending");
      order = order.toSorted(([, first], [, second]) => {
        const [a, b] = [key(first), key(second)];
        if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
        return (Number(a > b) - Number(a < b)) * (ascends ? 1 : -1);
      });
      show();
    });
    return cell;
  };

  const groups = targets.map(([name, gpu]) => element("th", { colspan: COLUMNS.length, class: "first" }, `${name} · ${gpu}`));
  const headings = targets.flatMap(([name]) =>
    COLUMNS.map((column) => heading(column, column === "occupancy", (shader) => recordFor(shader, name)?.[column])),
  );
  const head = element("thead", {}, element("tr", {}, element("th", {}), ...groups));
  head.append(element("tr", {}, heading("shader", true, (shader) => shader.name), ...headings));
  byId("table").append(head, body);
  byId("units").textContent = `Registers are ${targets.map(([name, , unit]) => `${unit} on ${name}`).join(", ")}.`;
  filter.addEventListener("input", show);
  body.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("[data-link]")?.getAttribute("data-link");
    if (link) location.hash = link;
  });
  show();
}

/**
 * @param {Shader} shader
 * @param {string} target
 */
function recordFor(shader, target) {
  return shader.records.find((record) => record.target === target);
}

/**
 * @param {number} index
 * @param {Shader} shader
 * @param {Target[]} targets
 */
function overviewRow(index, shader, targets) {
  const cells = targets.flatMap(([name]) => {
    const record = recordFor(shader, name);
    const link = `${index}/${name}`;
    if (record?.instructions === undefined) {
      const text = record ? `${record.unsupported ? "unsupported" : "error"}: ${record.error}` : "";
      const level = record?.unsupported ? "note" : "error";
      return element("td", { colspan: COLUMNS.length, class: `first ${level}`, title: text, "data-link": link }, text);
    }
    const { instructions, registers, occupancy = 1, spills } = record;
    const shown = [instructions, registers, percent(occupancy), spills];
    const classes = ["first", "", occupancy < 0.5 ? "warning" : "", spills ? "error" : "dim"];
    return shown.map((figure, column) => element("td", { class: classes[column] ?? "", "data-link": link }, `${figure}`));
  });
  return element("tr", {}, element("td", {}, element("a", { href: `#${index}` }, shader.name)), ...cells);
}
