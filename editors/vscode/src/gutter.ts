// A bar beside each line, as long as its share of the shader's highest register pressure.

import * as vscode from "vscode";

import { Listing } from "./protocol";

const WIDTH = 16;

/** For light and dark themes: within full occupancy, past it, and past the spill limit. */
const COLOURS = { fits: ["#1f6fd0", "#6cb0ff"], costs: ["#c47a00", "#eeb04b"], spills: ["#c62f2f", "#ff8078"] } as const;

export class Gutter implements vscode.Disposable {
  private readonly bars = new Map<string, vscode.TextEditorDecorationType>();

  show(editor: vscode.TextEditor, listing: Listing | undefined): void {
    const ranges = new Map([...this.bars.values()].map((bar) => [bar, [] as vscode.Range[]]));
    const atFullOccupancy = listing?.steps[0]?.registers ?? 1;
    const longest = listing?.pressure.reduce((most, line) => Math.max(most, line.registers), atFullOccupancy) ?? 1;
    for (const { line, registers, overLimit } of listing?.pressure ?? []) {
      const level = overLimit ? "spills" : registers > atFullOccupancy ? "costs" : "fits";
      const bar = this.bar(level, Math.max(1, Math.round((WIDTH * registers) / longest)));
      if (!ranges.has(bar)) ranges.set(bar, []);
      ranges.get(bar)?.push(new vscode.Range(line, 0, line, 0));
    }
    ranges.forEach((lines, bar) => editor.setDecorations(bar, lines));
  }

  private bar(level: keyof typeof COLOURS, length: number): vscode.TextEditorDecorationType {
    const icon = (colour: string) => {
      const rectangle = `<rect y="2" width="${length}" height="12" fill="${colour}"/>`;
      const picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} 16">${rectangle}</svg>`;
      return { gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${btoa(picture)}`), gutterIconSize: "contain" };
    };
    const [key, [light, dark]] = [`${level} ${length}`, COLOURS[level]];
    const bar = this.bars.get(key) ?? vscode.window.createTextEditorDecorationType({ light: icon(light), dark: icon(dark) });
    this.bars.set(key, bar);
    return bar;
  }

  dispose(): void {
    this.bars.forEach((bar) => bar.dispose());
  }
}
