/** A rectangle in points. `top` is less than `bottom`, as on a screen. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export type Matrix = [number, number, number, number, number, number];

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

/** The matrix that applies `inner` and then `outer`. */
export function multiply(outer: Matrix, inner: Matrix): Matrix {
  const [a, b, c, d] = outer;
  return [
    a * inner[0] + c * inner[1],
    b * inner[0] + d * inner[1],
    a * inner[2] + c * inner[3],
    b * inner[2] + d * inner[3],
    ...transformPoint(outer, inner[4], inner[5]),
  ];
}

export function transformPoint(matrix: Matrix, x: number, y: number): [number, number] {
  return [matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]];
}

/** The box between two opposite corners, after `matrix`. */
export function transformBox(matrix: Matrix, [x0 = 0, y0 = 0, x1 = 0, y1 = 0]: Iterable<number>): Box {
  const [a, b] = transformPoint(matrix, x0, y0);
  const [c, d] = transformPoint(matrix, x1, y1);
  return { left: Math.min(a, c), top: Math.min(b, d), right: Math.max(a, c), bottom: Math.max(b, d) };
}

export function boundsOf(boxes: Box[]): Box {
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) {
    bounds.left = Math.min(bounds.left, box.left);
    bounds.top = Math.min(bounds.top, box.top);
    bounds.right = Math.max(bounds.right, box.right);
    bounds.bottom = Math.max(bounds.bottom, box.bottom);
  }
  return bounds;
}

export const widthOf = (box: Box): number => box.right - box.left;
export const heightOf = (box: Box): number => box.bottom - box.top;

export function contains(box: Box, x: number, y: number): boolean {
  return x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
}

/** How far two boxes overlap from left to right. It is negative when there is a gap. */
export function overlapOf(a: Box, b: Box): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left);
}

/** The value with the greatest total weight, or 0 if there is none. */
export function commonest<T>(items: T[], value: (item: T) => number, weight = (_: T): number => 1): number {
  const totals = new Map<number, number>();
  for (const item of items) totals.set(value(item), (totals.get(value(item)) ?? 0) + weight(item));
  return [...totals].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0]?.[0] ?? 0;
}

/** The fraction of `items` that pass `test`. */
export function shareOf<T>(items: T[], test: (item: T, index: number) => unknown): number {
  return items.filter(test).length / Math.max(items.length, 1);
}

/** Splits `items` into runs. An item joins the current run if `continues` says so. */
export function runsOf<T>(items: T[], continues: (item: T, previous: T, run: T[]) => unknown): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && continues(item, run.at(-1) ?? run[0], run)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}
