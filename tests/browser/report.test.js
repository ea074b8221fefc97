import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch, scratchFolder, screenshot } from "./browser.js";

const folder = scratchFolder();
const browser = await launch();
after(() => browser.close());

async function openReport(cwd, ...paths) {
  const file = join(folder, "report.html");
  spawnSync("spillscope", ["report", ...paths, "-o", file], { cwd, stdio: "ignore" });
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  page.on("pageerror", (error) => assert.fail(error));
  page.on("request", (request) => assert.match(request.url(), /^(file|blob):/));
  const began = performance.now();
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("#table tbody tr");
  return { page, milliseconds: performance.now() - began, bytes: statSync(file).size };
}

test("sorting by spills leads to the kernel that spills, its peak, and an instruction's bits", async () => {
  const { page } = await openReport(".", "examples");
  await page.getByRole("button", { name: "spills" }).first().click();
  await screenshot(page, "report-overview");
  const first = page.locator("#table tbody a").first();
  assert.equal(await first.textContent(), "examples/spill.comp");

  await first.click();
  await page.waitForSelector("#chart rect.error");
  assert.match(await page.textContent("#chart"), /spills above here/);
  assert.match(await page.textContent("#messages"), /spill/);
  await page.locator("#code .row", { hasText: " stp" }).first().click();
  assert.match(await page.textContent("#fields"), /stp.*field.*bits/s);

  await page.locator("#chart rect.error").last().click();
  assert.equal(await page.locator("#source .chosen").count(), 1);
  assert.ok((await page.locator("#code .chosen").count()) > 0);
  await screenshot(page, "report-light");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.getByRole("link", { name: "t860" }).click();
  await page.waitForSelector("[aria-current]:text('t860')");
  await screenshot(page, "report-dark");
});

test("markup in a name, a comment or a message stays text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  cpSync("examples/lit.frag", join(folder, "fine.frag"));
  writeFileSync(join(folder, `${markup}.frag`), `// </script>${markup}\n#error ${markup}\n`);
  const { page } = await openReport(folder, ".");
  await page.getByRole("link", { name: markup }).click();
  await page.waitForSelector("#source .row");
  for (const part of ["#name", "#messages", "#source"]) assert.ok((await page.textContent(part)).includes(markup), part);
  assert.equal(await page.locator("img").count(), 0);
});

test("the whole corpus opens, and can be filtered", async (context) => {
  const corpus = execFileSync("tests/conformance/corpus/corpus", ["build"], { encoding: "utf8" }).trim();
  const { page, milliseconds, bytes } = await openReport(corpus, ".");
  context.diagnostic(`${(bytes / 2 ** 20).toFixed(1)} MiB, opened in ${Math.round(milliseconds)} ms`);
  assert.ok((await page.locator("#table tbody tr").count()) >= 340);
  await page.fill("#filter", "glmark2/");
  assert.equal(await page.locator("#table tbody tr").count(), 33);
});
