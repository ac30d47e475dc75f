export interface Change {
  /** What is amiss, as a phrase that follows "The lab". */
  phrase: string;
  make(): Promise<void>;
}
