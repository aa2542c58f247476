// The shapes that src/answer.rs reads and writes.

export interface Question {
  robots: string;
  urls: string;
  selected: number;
  agent: string;
  allow: string[];
  block: string[];
  signal: boolean;
  unsafe_fixes: boolean;
  today: string;
}

export interface Cell {
  answer: "yes" | "no" | "asked" | "ignored" | "unknown" | "not-applicable";
  by: { line: number; rule: string } | null;
}

export interface Row {
  token: string;
  operator: string | null;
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

export type Fix =
  | { state: "unchanged"; withheld: number }
  | { state: "changed"; diff: string; text: string; withheld: number }
  | { state: "refused"; reason: "notText" | "tooLarge" | "unverified" };

export interface Answer {
  urls: string[];
  url_count: number;
  selected: number;
  rows: Row[];
  findings: Finding[];
  finding_count: number;
  fix: Fix;
}
