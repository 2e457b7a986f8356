/** " Did you mean …?" for the candidate that `word` is most likely a slip for, or else "". */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const plain = (text: string): string => text.slice(0, 64).toLowerCase().replace(/[-_]/g, "");
  const wanted = plain(word);
  let best: { name: string; distance: number } | undefined;
  for (const name of candidates) {
    const known = plain(name);
    const isStart =
      Math.min(wanted.length, known.length) >= 3 && (known.startsWith(wanted) || wanted.startsWith(known));
    const distance = Math.min(editDistance(wanted, known), isStart ? 2 : Number.POSITIVE_INFINITY);
    if (distance <= Math.max(2, wanted.length / 3) && distance < (best?.distance ?? known.length)) {
      best = { name, distance };
    }
  }
  return best ? ` Did you mean "${best.name}"?` : "";
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = (row[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      next.push(Math.min(swap, (row[j] ?? 0) + 1, (next[j - 1] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
