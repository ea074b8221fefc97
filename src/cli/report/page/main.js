// Reads the page's blocks, and shows what the address asks for: `#SHADER/TARGET`, or the overview.

/** @returns {Shader[]} */
function readShaders() {
  return [...document.querySelectorAll("template.shader")].map((template) => {
    const block = /** @type {HTMLElement} */ (template);
    /** @type {[Figures, ...Figures[]]} */
    const records = JSON.parse(new TextDecoder().decode(bytesOf(block.dataset.records ?? "")));
    const { file, entry, variant } = records[0];
    const name = [file, entry !== "main" && entry, variant && `[${variant}]`].filter(Boolean).join(" ");
    return { name, records, block };
  });
}

/**
 * @param {Shader} shader
 * @param {string} index
 * @param {Figures} record
 * @param {string} unit
 */
async function showDetail(shader, index, record, unit) {
  const address = location.hash;
  const detail = /** @type {Detail} */ (await unpack(shader.block));
  if (location.hash !== address) return;
  byId("name").textContent = shader.name;
  const tab = (/** @type {Figures} */ { target }) =>
    element("a", { href: `#${index}/${target}`, ...(target === record.target && { "aria-current": "page" }) }, target);
  fill(byId("tabs"), shader.records.map(tab));
  const { instructions, registers, occupancy = 1, spills, early_depth: isEarly } = record;
  const figures = `Instructions: ${instructions} · Registers: ${registers} ${unit} · Occupancy: ${percent(occupancy)} · Spills: ${spills}`;
  byId("summary").textContent = record.error ? "" : figures + (isEarly === false ? " · Early depth testing is lost" : "");
  const item = (/** @type {Note} */ { level, text, notes, line }) =>
    element("li", { class: level, "data-line": line ?? "" }, text, element("div", { class: "dim" }, notes.join(" ")));
  fill(byId("messages"), detail.messages.filter(({ target }) => (target ?? record.target) === record.target).map(item));
  showPanes(detail, detail.programs.find(({ target }) => target === record.target), unit);
}

async function start() {
  const shaders = readShaders();
  const known = /** @type {Target[]} */ (await unpack(byId("targets")));
  const targets = known.filter(([name]) => shaders.some((shader) => recordFor(shader, name)));
  const route = async () => {
    const [index = "", target = ""] = location.hash.slice(1).split("/");
    const shader = shaders[Number.parseInt(index)];
    const record = shader && (recordFor(shader, target) ?? shader.records[0]);
    byId("overview").hidden = Boolean(record);
    byId("detail").hidden = !record;
    const unit = targets.find(([name]) => name === record?.target)?.[2] ?? "";
    if (shader && record) await showDetail(shader, index, record, unit);
  };
  showOverview(shaders, targets);
  addEventListener("hashchange", route);
  await route();
}

void start();
