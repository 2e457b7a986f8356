/** Runs the work for each key in the order of asking, so that a process never competes with itself. */
export function takingTurns(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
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
