/** Like `Promise.all`, but one that fails does not leave the others running behind the caller's back. */
export async function sideBySide<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const running = items.map(work);
  await Promise.allSettled(running);
  return Promise.all(running);
}
