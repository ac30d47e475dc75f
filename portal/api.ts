// What the server and the pages say to each other. Both compile it, so it imports nothing.

export const LIMITS = { terminals: 8, editedMegabytes: 1, transferredMegabytes: 100 };

/** The first of a socket's protocols. The second is the session's token, which a URL would leave in logs. */
export const SOCKET_PROTOCOL = "labwright";
export const CLOSED = { refused: 4001, gone: 4004 };

export interface Failure {
  message: string;
  fix?: string;
}

export interface Me {
  name: string;
  isClass: boolean;
  /** The instructor, or the owner of a single lab. */
  isManager: boolean;
  /** Absent for the instructor. */
  seat?: number;
}

export interface Job {
  action: string;
  title: string;
  state: "waiting" | "running" | "done" | "failed";
  progress: string;
  warnings: string[];
  error?: Failure;
}

export interface LessonState {
  lesson: string;
  step: number;
  finished: boolean;
  points: number;
  maxPoints: number;
  steps: { title: string; status: "open" | "passed" | "unchecked" }[];
  /** On this step. */
  seconds: number;
  canRetry: boolean;
}

export interface Tile {
  seat: number;
  lab: string;
  owner?: string;
  expires?: string;
  isExpired: boolean;
  state: "healthy" | "broken" | "stopped" | "missing" | "unknown" | "building";
  /** Why it is not healthy, or what its `up` is doing. */
  trouble?: string;
  inExercise: boolean;
  lesson?: LessonState;
  /** Since it called for help. */
  helpSeconds?: number;
  job?: Job;
}

export interface Finding {
  summary: string;
  evidence?: string[];
  fix?: string;
}

export interface Diagnosis {
  ok: boolean;
  /** In the place of the rest, during an exercise. */
  hints?: string[];
  causes: Finding[];
  workloads: Finding[];
  changes: string[];
}

export interface TerminalState {
  id: string;
  node: string;
  instructor?: "watching" | "typing";
}

export interface SeatState extends Tile {
  /** The lesson's machines come first. */
  nodes: { name: string; roles: string[]; state: "running" | "stopped" | "faulty" | "unknown" }[];
  gates: { id: string; status: string; summary: string }[];
  checkedSeconds?: number;
  terminals: TerminalState[];
  /** Absent where the machines cannot keep any. */
  checkpoints?: { name: string; savedAt: string }[];
  diagnosis?: Diagnosis;
  verdict?: { step: number; passed: boolean; output: string };
  /** What the foreground scripts of this step have printed. */
  printed?: string;
  lessonError?: Failure;
}

export interface ClassState {
  seats: Tile[];
  /** Why the seats cannot be listed or checked. */
  trouble?: string;
}

export type PageBlock = { html: string } | { summary: string; isSolution: boolean; blocks?: PageBlock[] };

export interface LessonPage {
  number: number;
  title: string;
  intro: PageBlock[];
  body: PageBlock[];
}

export interface Offers {
  lessons: { id: string; course: string; title: string; description: string; scripts: string[]; isOurs: boolean }[];
  faults: { id: string; does: string }[];
  /** Root on the nodes is a danger beyond them. */
  isNoSandbox: boolean;
}

export interface AppLink {
  title: string;
  detail: string;
  url: string;
}

export type FileEntry = { name: string; isFolder: boolean; bytes: number };
export type FileView = { entries: FileEntry[]; isCut: boolean } | { text: string; version: string };

/** Binary messages are the terminal's own bytes. */
export type FromTerminal = { size: { cols: number; rows: number } } | { note: string | null };
export type ToTerminal = { size: { cols: number; rows: number } };
