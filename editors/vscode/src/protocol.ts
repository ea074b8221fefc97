// What the server adds to the Language Server Protocol.

import { Location, NotificationType, RequestType, TextDocumentIdentifier } from "vscode-languageclient/node";

/** Names a program. Without a function it is the first entry point, and without a target the first target. */
export interface Subject {
  uri: string;
  function?: string;
  target?: string;
}

export interface Field {
  name: string;
  bits: string;
  value: number;
  meaning: string;
}

export interface ListingLine {
  text: string;
  /** The expression that it comes from, then the calls around that. */
  locations: Location[];
  bytes?: string;
  fields?: Field[];
}

export interface Listing {
  name: string;
  target: string;
  gpu: string;
  driver: string;
  summary: string;
  registerUnit: string;
  figures: { instructions: number; registers: number; occupancy: number; spills: number };
  stale: boolean;
  variant: string | null;
  variants: string[];
  targets: string[];
  registerLimit: number;
  steps: { registers: number; occupancy: number }[];
  pressure: { line: number; registers: number; overLimit: boolean }[];
  lines?: ListingLine[];
}

export const LISTING = new RequestType<
  { textDocument: TextDocumentIdentifier; function?: string; target?: string; lines: boolean },
  Listing | null,
  void
>("spillscope/listing");

export const COMPILED = new NotificationType<TextDocumentIdentifier>("spillscope/compiled");

/** The command of every code lens. Its argument is a `Subject`. */
export const SHOW_LISTING = "spillscope.showListing";
