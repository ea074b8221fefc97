// The machine code beside the source. The cursor in either one selects in the other.

import * as vscode from "vscode";
import { Location } from "vscode-languageclient/node";

import { ListingLine, Subject } from "./protocol";
import { Server } from "./server";

export const SCHEME = "spillscope";

function rangeOf({ range: { start, end } }: Location): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

function isIn(location: Location, editor: vscode.TextEditor): boolean {
  return vscode.Uri.parse(location.uri).toString() === editor.document.uri.toString();
}

export class Pane implements vscode.TextDocumentContentProvider, vscode.HoverProvider, vscode.Disposable {
  private readonly shown = new Map<string, ListingLine[]>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly style = {
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
  };
  private readonly instructions = vscode.window.createTextEditorDecorationType({ ...this.style, isWholeLine: true });
  private readonly expressions = vscode.window.createTextEditorDecorationType(this.style);

  constructor(private readonly server: Server) {}

  /** A subject without a target follows the one that is chosen in the status bar. */
  async open(subject: Subject): Promise<void> {
    const source = vscode.Uri.parse(subject.uri);
    const name = [source.path.split("/").at(-1), subject.function?.split("(")[0], subject.target, "listing"];
    const uri = vscode.Uri.from({ scheme: SCHEME, path: name.filter(Boolean).join("."), query: JSON.stringify(subject) });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
    if (vscode.window.activeTextEditor) this.follow(vscode.window.activeTextEditor);
  }

  refresh(source: vscode.Uri): void {
    const listings = vscode.workspace.textDocuments.map((document) => document.uri).filter((uri) => uri.scheme === SCHEME);
    const isOfSource = (uri: vscode.Uri) => vscode.Uri.parse(JSON.parse(uri.query).uri).toString() === source.toString();
    listings.filter(isOfSource).forEach((uri) => this.changed.fire(uri));
  }

  forget(document: vscode.TextDocument): void {
    this.shown.delete(document.uri.toString());
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const listing = await this.server.listing(JSON.parse(uri.query), true);
    const lines = listing?.lines ?? [{ text: "; There is no machine code: see the shader's problems.", locations: [] }];
    this.shown.set(uri.toString(), lines);
    return lines.map((line) => line.text).join("\n");
  }

  provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const line = this.shown.get(document.uri.toString())?.[position.line];
    if (!line?.fields) return undefined;
    const rows = line.fields.map(({ name, bits, value, meaning }) => [name, bits, `${value}`, meaning]);
    const table = [["field", "bits", "value", "meaning"], ...rows];
    const width = (column: number) => Math.max(...table.map((row) => row[column]?.length ?? 0));
    const text = table.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  ").trimEnd());
    const bytes = line.bytes?.replace(/../g, "$& ") ?? "";
    return new vscode.Hover(new vscode.MarkdownString().appendCodeblock([bytes, "", ...text].join("\n"), "text"));
  }

  /** Marks, in the other visible editors, what goes with this one's cursor. */
  follow(editor: vscode.TextEditor): void {
    const cursor = editor.selection.active.line;
    const chosen = this.shown.get(editor.document.uri.toString())?.[cursor];
    for (const other of vscode.window.visibleTextEditors) {
      const lines = other === editor ? undefined : this.shown.get(other.document.uri.toString());
      const isFromCursor = (line: ListingLine) => line.locations.some((at) => at.range.start.line === cursor && isIn(at, editor));
      const rows = lines?.flatMap((line, row) => (isFromCursor(line) ? [new vscode.Range(row, 0, row, 0)] : [])) ?? [];
      const spans = chosen?.locations.filter((at) => isIn(at, other)).map(rangeOf) ?? [];
      other.setDecorations(this.instructions, rows);
      other.setDecorations(this.expressions, spans);
      const first = rows[0] ?? spans[0];
      if (first) other.revealRange(first, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    this.instructions.dispose();
    this.expressions.dispose();
  }
}
