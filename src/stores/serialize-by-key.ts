/** Runs each key's work one at a time, in order, so that a process never conflicts with its own updates. */
export function serializeByKey(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const tails = new Map<string, Promise<void>>();
  return (key, work) => {
    const result = (tails.get(key) ?? Promise.resolve()).then(work);
    const finish = (): void => {
      if (tails.get(key) === tail) tails.delete(key);
    };
    const tail = result.then(finish, finish);
    tails.set(key, tail);
    return result;
  };
}
