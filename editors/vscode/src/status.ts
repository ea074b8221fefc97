// The active shader's figures in the status bar, and the picker behind them.

import * as vscode from "vscode";

import { Listing } from "./protocol";
import { settings } from "./server";

export const PICK = "spillscope.pick";

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("spillscope.figures", vscode.StatusBarAlignment.Right, 200);
  private listing: Listing | undefined;

  constructor() {
    this.item.name = "Shader figures";
    this.item.command = PICK;
  }

  show(listing: Listing | undefined): void {
    this.listing = listing;
    const name = [listing?.target, listing?.variant].filter(Boolean).join(" · ");
    this.item.text = listing ? `$(chip) ${name}: ${listing.summary}${listing.stale ? " (stale)" : ""}` : "$(chip) no figures";
    this.item.tooltip = listing && `${listing.gpu}, modelled on ${listing.driver}. Registers are ${listing.registerUnit}.`;
    this.item.backgroundColor = listing?.figures.spills ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.show();
  }

  hide(): void {
    this.item.hide();
  }

  async pick(): Promise<void> {
    const listing = this.listing;
    const scope = vscode.workspace.workspaceFolders ? vscode.ConfigurationTarget.Workspace : vscode.ConfigurationTarget.Global;
    const section = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator, change: undefined });
    const choice = (label: string, shown: string | null | undefined, change: [string, unknown]) => ({
      label,
      description: label === shown ? "shown" : "",
      change,
    });
    const others = (target: string) => settings().get<string[]>("targets", []).filter((other) => other !== target);
    const choices = [
      section("targets"),
      ...(listing?.targets ?? []).map((target) => choice(target, listing?.target, ["targets", [target, ...others(target)]])),
      choice("The project's targets", undefined, ["targets", undefined]),
      section("variants"),
      ...(listing?.variants ?? []).map((variant) => choice(variant, listing?.variant, ["variant", variant])),
    ];
    const chosen = await vscode.window.showQuickPick(choices, { placeHolder: "The target or variant to show" });
    if (chosen?.change) await settings().update(...chosen.change, scope);
  }

  dispose(): void {
    this.item.dispose();
  }
}
