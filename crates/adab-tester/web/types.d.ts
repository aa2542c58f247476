// The shapes that src/answer.rs reads and writes, and those that the page keeps.

interface Choices {
  urls: string;
  selected: number;
  agent: string;
  allow: string[];
  block: string[];
  signal: boolean;
  unsafe_fixes: boolean;
}

export interface Question extends Choices {
  robots: string;
  language: string;
  today: string;
}

export interface Cell {
  answer: "yes" | "no" | "asked" | "ignored" | "unknown" | "not-applicable";
  by: { line: number; rule: string } | null;
}

export interface Row {
  token: string;
  operator: string | null;
  group: string | null;
  group_line: number | null;
  crawl: Cell;
  search: Cell;
  ai_answers: Cell;
  training: Cell;
}

export interface Finding {
  id: string;
  severity: "error" | "warning" | "note";
  line: number | null;
  message: string;
  help: string;
}

export interface Wish {
  heading: string;
  is_met: boolean;
  points: { text: string; snippets: { place: string; code: string }[] }[];
}

export type Fix = { summary: string[]; withheld: number; wishes: Wish[] } & (
  | { state: "unchanged" | "refused" }
  | { state: "changed"; diff: string; text: string }
);

export interface Answer {
  urls: string[];
  url_count: number;
  selected: number;
  path: string;
  rows: Row[];
  findings: Finding[];
  finding_count: number;
  fix: Fix;
}

export interface Draft {
  text: string;
  ending: string;
}

export interface Inputs extends Choices {
  draft: Draft;
}

export interface Saved extends Inputs {
  language: string;
  earlier: Inputs[];
}
