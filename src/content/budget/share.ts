/** Splits `total` evenly among `needs`. What one does not need goes to the others. */
export function shareOut(total: number, needs: number[]): number[] {
  const shares = needs.map(() => 0);
  let left = total;
  const smallestFirst = [...needs.entries()].sort(([, a], [, b]) => a - b);
  smallestFirst.forEach(([index, need], done) => {
    const share = Math.min(need, Math.floor(left / (needs.length - done)));
    shares[index] = share;
    left -= share;
  });
  return shares;
}
