// Joins the server to the status bar, the gutter and the machine-code pane.

import * as vscode from "vscode";

import { Gutter } from "./gutter";
import { Pane, SCHEME } from "./pane";
import { LANGUAGES, Server, settings } from "./server";
import { PICK, Status } from "./status";

function isShader(editor: vscode.TextEditor): boolean {
  return LANGUAGES.includes(editor.document.languageId);
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server: Server = new Server(context, (subject) => pane.open(subject));
  const [pane, status, gutter] = [new Pane(server), new Status(), new Gutter()];
  const { window, workspace, commands } = vscode;
  // The status bar stays with a shader while the cursor is in its machine code.
  let current = window.activeTextEditor;

  const decorate = async (editor: vscode.TextEditor): Promise<void> => {
    const { document } = editor;
    const version = document.version;
    const listing = await server.listing({ uri: document.uri.toString() }, false);
    if (document.version !== version) return;
    gutter.show(editor, settings().get("gutter") ? listing : undefined);
    if (editor === current) status.show(listing);
  };

  context.subscriptions.push(
    server,
    pane,
    status,
    gutter,
    workspace.registerTextDocumentContentProvider(SCHEME, pane),
    vscode.languages.registerHoverProvider({ scheme: SCHEME }, pane),
    commands.registerCommand(PICK, () => status.pick()),
    commands.registerCommand("spillscope.restart", () => server.restart()),
    commands.registerCommand("spillscope.showMachineCode", async () => {
      const editor = window.activeTextEditor;
      if (editor && isShader(editor)) await pane.open({ uri: editor.document.uri.toString() });
    }),
    server.onCompiled((uri) => {
      pane.refresh(uri);
      window.visibleTextEditors.filter((editor) => editor.document.uri.toString() === uri.toString()).forEach(decorate);
    }),
    window.onDidChangeActiveTextEditor((editor) => {
      if (editor?.document.uri.scheme === SCHEME) return;
      current = editor;
      if (editor && isShader(editor)) void decorate(editor);
      else status.hide();
    }),
    window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === window.activeTextEditor) pane.follow(textEditor);
    }),
    workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === SCHEME && window.activeTextEditor) pane.follow(window.activeTextEditor);
    }),
    workspace.onDidCloseTextDocument((document) => pane.forget(document)),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("spillscope.path")) await server.restart();
    }),
  );
  await server.restart();
}
