// Drives the packaged extension in code-server, as a new user would.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { launch, scratchFolder, screenshot } from "./browser.js";

const home = scratchFolder();
const project = join(home, "shaders");
cpSync("examples", project, { recursive: true });
mkdirSync(join(home, "data/User"), { recursive: true });
const settings = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "window.autoDetectColorScheme": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
};
writeFileSync(join(home, "data/User/settings.json"), JSON.stringify(settings));

const folders = ["--config", join(home, "config.yaml"), "--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
execFileSync("code-server", [...folders, "--install-extension", process.env.SPILLSCOPE_VSIX], { env });
const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
const server = spawn("code-server", [...folders, ...quiet, "--auth", "none", "--bind-addr", "127.0.0.1:0"], { env, detached: true });
process.on("exit", () => process.kill(-server.pid));
const address = await new Promise((resolve, reject) => {
  server.stdout.on("data", (printed) => /http:\/\/127.0.0.1:\d+/.exec(printed)?.forEach(resolve));
  server.on("exit", (status) => reject(new Error(`code-server ended with ${status}`)));
});

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1500, height: 800 } });
page.setDefaultTimeout(60_000);
await page.route((url) => url.hostname !== "127.0.0.1", (request) => request.abort());
after(async () => {
  await screenshot(page, "vscode-last");
  await browser.close();
  [server, server.stdout, server.stderr, server.stdin].forEach((handle) => handle.unref());
});

const source = page.locator(".editor-group-container").first();
const pane = page.locator(".editor-group-container").nth(1);
const statusShows = (text) => page.locator(".statusbar-item", { hasText: text }).first().waitFor();
// The editor draws spaces as no-break spaces.
const line = (editor, text) => editor.locator(".view-line", { hasText: new RegExp(text.replaceAll(" ", "\\s")) }).first();

/** Each step starts where the last one ended, so none runs after a failure. */
let hasFailed = false;
function step(name, work) {
  test(name, async (context) => {
    if (hasFailed) return context.skip();
    hasFailed = true;
    await work();
    hasFailed = false;
  });
}

async function choose(label) {
  await page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
}

async function palette(text, label) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(text);
  await choose(label);
}

step("a spill is explained in the lens, the gutter, the status bar and a hover", async () => {
  await page.goto(`${address}/?folder=${encodeURIComponent(project)}`);
  await page.getByRole("treeitem", { name: "spill.comp" }).dblclick();
  await statusShows(/a630: \d+ instructions.* spills/);
  await page.keyboard.press("Control+b");
  await source.locator(".codelens-decoration", { hasText: /g13: / }).first().waitFor();
  await source.locator(".glyph-margin-widgets > div").first().waitFor();
  await source.locator(".squiggly-warning").first().waitFor();
  await page.keyboard.press("F8");
  await page.locator(".marker-widget", { hasText: /spills on.*`left`/s }).waitFor();
  await screenshot(page, "vscode-spill");
  await page.keyboard.press("Escape");
});

step("the cursor selects in both directions, and an instruction shows its bits", async () => {
  await palette(">spillscope Show Machine Code", "Show Machine Code");
  await line(source, "int first").click({ position: { x: 60, y: 8 } });
  await line(pane, "int first").waitFor();
  await pane.locator(".view-overlays [class*=TextEditorDecorationType]").first().waitFor();

  const load = line(pane, "isam|ldib");
  await load.click({ position: { x: 300, y: 8 } });
  await source.locator(".view-overlays [class*=TextEditorDecorationType]").first().waitFor();
  await load.hover({ position: { x: 310, y: 8 } });
  await page.locator(".monaco-hover", { hasText: /category\s+63:61/ }).waitFor();
  await screenshot(page, "vscode-light");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator(".monaco-workbench.vs-dark").waitFor();
  await screenshot(page, "vscode-dark");
});

step("the picker changes the target, and the pane follows", async () => {
  await page.locator(".statusbar-item", { hasText: "a630:" }).click();
  await choose("g13");
  await statusShows("g13:");
  await line(pane, "Apple G13").waitFor();
});

step("a quick fix gives the figures in its title", async () => {
  await line(source, "void main").click();
  await source.locator(".squiggly-warning").first().waitFor();
  await page.keyboard.press("F8");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+.");
  const fix = page.locator(".action-widget .monaco-list-row", { hasText: /g13: \d+ instructions/ }).first();
  const [promised] = /g13: \d+ instructions/.exec(await fix.textContent());
  await page.keyboard.press("Enter");
  await statusShows(promised);
  assert.doesNotMatch(await page.locator(".statusbar-item", { hasText: "g13:" }).textContent(), /spill/);
});
