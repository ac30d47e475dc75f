/** Returns if the user agrees to what the sentence says, and throws if not. */
export type Confirm = (consequence: string) => Promise<void>;
