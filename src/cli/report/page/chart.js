// Pressure along the source, with the occupancy steps drawn in.

const CHART = { height: 170, left: 34, right: 190, top: 8, bottom: 20, widestBar: 90, labelGap: 12 };

/**
 * A bar for each line that has instructions.
 * @param {Code} code
 * @param {string} unit
 * @param {(line: number) => string} nameOf
 */
function drawChart(code, unit, nameOf) {
  const width = byId("chart").clientWidth;
  const bars = code.costs.flatMap(([line, pressure]) => (pressure === null ? [] : [{ line, pressure }]));
  const peak = bars.reduce((most, bar) => Math.max(most, bar.pressure), 1);
  const nextStep = code.steps.find(([registers]) => registers >= peak)?.[0] ?? peak;
  const highest = 1.08 * Math.max(peak, nextStep);
  const floor = CHART.height - CHART.bottom;
  const y = (/** @type {number} */ registers) => floor - (registers / highest) * (floor - CHART.top);
  const right = width - CHART.right;
  const pitch = Math.min(CHART.widestBar, (right - CHART.left) / bars.length);

  const drawn = bars.map(({ line, pressure }, index) => {
    const place = { x: CHART.left + index * pitch, y: y(pressure), height: floor - y(pressure) };
    const attributes = { ...place, width: pitch > 3 ? pitch - 1 : pitch, class: severityOf(code, pressure), "data-line": line };
    return element("rect", attributes, element("title", {}, `${nameOf(line)}: ${pressure} ${unit}`));
  });
  const stride = Math.ceil(44 / pitch);
  for (const [index, { line }] of bars.entries()) {
    const place = { x: CHART.left + (index + 0.5) * pitch, y: CHART.height - 5, "text-anchor": "middle" };
    if (index % stride === 0) drawn.push(element("text", place, nameOf(line).split(":").at(-1) ?? ""));
  }
  drawn.push(element("text", { x: right + 8, y: CHART.height - 5 }, `${unit} live, by line`));

  const steps = code.steps.filter(([registers]) => registers < code.limit);
  const levels = steps.map(([registers, occupancy]) => ({ registers, text: `${percent(occupancy)} occupancy up to here`, class: "" }));
  levels.push({ registers: code.limit, text: "spills above here", class: "error" });
  let lastLabel = -Infinity;
  for (const level of levels.filter(({ registers }) => registers <= highest).reverse()) {
    const height = y(level.registers);
    drawn.push(element("line", { x1: CHART.left, x2: right, y1: height, y2: height, class: level.class }));
    if (height - lastLabel < CHART.labelGap) continue;
    lastLabel = height;
    drawn.push(element("text", { x: CHART.left - 6, y: height + 4, "text-anchor": "end" }, `${level.registers}`));
    drawn.push(element("text", { x: right + 8, y: height + 4, class: level.class }, level.text));
  }
  const picture = element("svg", { width, height: CHART.height, role: "img", "aria-label": "Register pressure by line" });
  byId("chart").replaceChildren(fill(picture, drawn));
}
