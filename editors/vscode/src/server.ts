// Finds the server, and talks to it.

import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { LanguageClient, LanguageClientOptions } from "vscode-languageclient/node";

import { COMPILED, LISTING, Listing, SHOW_LISTING, Subject } from "./protocol";

export const LANGUAGES = ["glsl", "wgsl"];

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("spillscope");
}

export class Server implements vscode.Disposable {
  private client: LanguageClient | undefined;
  private readonly log = vscode.window.createOutputChannel("spillscope");
  private readonly compiled = new vscode.EventEmitter<vscode.Uri>();
  /** Fires with a document whose figures may have changed. */
  readonly onCompiled = this.compiled.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly showListing: (subject: Subject) => Promise<void>,
  ) {}

  async restart(): Promise<void> {
    await this.dispose();
    const options: LanguageClientOptions = {
      documentSelector: [
        ...LANGUAGES.map((language) => ({ scheme: "file", language })),
        { scheme: "file", pattern: "**/spillscope.toml" },
      ],
      initializationOptions: () => ({ ...settings(), notifyCompiled: true }),
      synchronize: { configurationSection: "spillscope" },
      outputChannel: this.log,
      middleware: {
        executeCommand: (command, args, next) => (command === SHOW_LISTING ? this.showListing(args[0]) : next(command, args)),
      },
    };
    const command = this.program();
    const client = new LanguageClient("spillscope", { command, args: ["lsp"] }, options);
    client.onNotification(COMPILED, ({ uri }) => this.compiled.fire(vscode.Uri.parse(uri)));
    try {
      await client.start();
      this.client = client;
    } catch {
      void vscode.window.showErrorMessage(`Cannot run "${command}". Install spillscope, or set spillscope.path.`);
    }
  }

  private program(): string {
    const carried = this.context.asAbsolutePath(`server/spillscope${process.platform === "win32" ? ".exe" : ""}`);
    return settings().get<string>("path") || (existsSync(carried) ? carried : "spillscope");
  }

  /** Nothing while the shader has no machine code. */
  async listing({ uri, ...program }: Subject, lines: boolean): Promise<Listing | undefined> {
    const request = this.client?.sendRequest(LISTING, { textDocument: { uri }, ...program, lines });
    // A request that an edit overtook is followed by a notification, and then by another request.
    return (await request?.catch(() => null)) ?? undefined;
  }

  async dispose(): Promise<void> {
    await this.client?.dispose();
    this.client = undefined;
  }
}
