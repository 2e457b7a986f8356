import { type Font, glyphText } from "./fonts.js";
import {
  type Box,
  contains,
  heightOf,
  IDENTITY,
  type Matrix,
  multiply,
  transformBox,
  transformPoint,
  widthOf,
} from "./geometry.js";
import type { Operators } from "./pdfjs.js";

/** One drawn character. `x` and `y` are the start of its baseline, and `angle` its direction in degrees. */
export interface Glyph {
  text: string;
  x: number;
  y: number;
  width: number;
  /** Its width in ems, as the font gives it. */
  naturalWidth: number;
  size: number;
  angle: number;
  font: Font;
  /** Its text equals its code in the font, which is what PDF.js gives where the font has no Unicode for it. */
  isRawCode?: boolean;
  /** It is transparent, or white on the bare page. */
  isInvisible?: boolean;
  /** It is the whole value of a form field. */
  isField?: boolean;
}

/** What a page draws, in the order of drawing. */
export interface Drawing {
  glyphs: Glyph[];
  /** Straight lines along either axis: table borders, strike-through and fraction bars. */
  rules: Box[];
  images: Box[];
  hasShapes: boolean;
  hasBrokenFont: boolean;
}

/** What the operators of a page refer to. */
export interface PageContext {
  operators: Operators;
  /** From the page's own coordinates to those of the page as it is shown. */
  matrix: Matrix;
  box: Box;
  /** Undefined for a font that failed to load. */
  font(id: string): Font | undefined;
  isLayerVisible(layer: unknown): boolean;
  /** Annotations that the caller reads in another way. */
  skippedAnnotations: Set<string>;
}

type ShownGlyph = {
  unicode: string;
  width: number;
  isSpace: boolean;
  originalCharCode: number;
  vmetric?: number[];
};

const WHITE = "#ffffff";
const MAX_RULE_THICKNESS = 3;
const STROKE_ONLY_MODE = 1;
const INVISIBLE_MODE = 3;
/** The number of coordinates after each PDF.js path command: move, line, curve, quadratic curve, close. */
const PATH_ARGUMENTS = [2, 2, 6, 4, 0];

function initialState(matrix: Matrix) {
  const text = { font: undefined as Font | undefined, size: 0, leading: 0, rise: 0, stretch: 1, mode: 0 };
  return { matrix, ...text, charSpacing: 0, wordSpacing: 0, fill: "#000000", alpha: 1 };
}

/**
 * Follows the graphics state through PDF.js's operator list. Its `getTextContent` would be simpler, but it
 * merges neighbouring table cells and reports no rules, font names, colours or layers.
 */
class Interpreter {
  readonly drawing: Drawing = { glyphs: [], rules: [], images: [], hasShapes: false, hasBrokenFont: false };
  #state;
  readonly #saved: ReturnType<typeof initialState>[] = [];
  #textMatrix = IDENTITY;
  #lineMatrix = IDENTITY;
  /** For each open marked-content section or annotation, whether it is hidden. */
  readonly #hidden: boolean[] = [];
  /** Where white text would be visible. */
  readonly #backgrounds: Box[] = [];
  /** PDF.js omits the images that it is told not to decode. Each leaves a transform that nothing is drawn with. */
  #unusedTransform: Box | undefined;

  constructor(private readonly page: PageContext) {
    this.#state = initialState(page.matrix);
  }

  /** By the name of the PDF.js operator. */
  readonly handlers = {
    save: () => this.#saved.push({ ...this.#state }),
    restore: () => {
      this.endImage();
      this.#state = this.#saved.pop() ?? this.#state;
    },
    transform: (...matrix: Matrix) => {
      this.#state.matrix = multiply(this.#state.matrix, matrix);
      this.#unusedTransform = transformBox(this.#state.matrix, [0, 0, 1, 1]);
    },
    paintFormXObjectBegin: (matrix: Matrix | null) => {
      this.#unusedTransform = undefined;
      this.handlers.save();
      this.#state.matrix = multiply(this.#state.matrix, matrix ?? IDENTITY);
    },
    paintFormXObjectEnd: () => this.handlers.restore(),
    beginAnnotation: (id: string, _rect: unknown, placement: Matrix, matrix: Matrix) => {
      this.#state = initialState(multiply(multiply(this.page.matrix, placement), matrix));
      this.#hidden.splice(0, Infinity, this.page.skippedAnnotations.has(id));
    },
    beginMarkedContent: () => this.#hidden.push(this.#isHidden),
    beginMarkedContentProps: (tag: string, layer: unknown) =>
      this.#hidden.push(this.#isHidden || (tag === "OC" && !this.page.isLayerVisible(layer))),
    endMarkedContent: () => this.#hidden.pop(),
    setGState: (entries: [string, unknown][]) => {
      for (const [key, value] of entries) {
        if (key === "ca") this.#state.alpha = Number(value);
        if (key === "Font") this.handlers.setFont(...(value as [string, number]));
      }
    },
    setFillRGBColor: (fill: string) => this.#set({ fill }),
    setFillColorN: () => this.#set({ fill: "pattern" }),
    shadingFill: () => this.#backgrounds.push(this.page.box),
    constructPath: (paint: number, [path]: [Float32Array | null], bounds: Float32Array | null) => {
      if (path && bounds && paint !== this.page.operators.endPath) this.#drawPath(paint, path, bounds);
    },
    setFont: (id: string, size: number) => this.#set({ font: this.page.font(id), size }),
    setCharSpacing: (charSpacing: number) => this.#set({ charSpacing }),
    setWordSpacing: (wordSpacing: number) => this.#set({ wordSpacing }),
    setHScale: (percent: number) => this.#set({ stretch: percent / 100 }),
    setLeading: (leading: number) => this.#set({ leading }),
    setTextRise: (rise: number) => this.#set({ rise }),
    setTextRenderingMode: (mode: number) => this.#set({ mode: mode % 4 }),
    beginText: () => this.handlers.setTextMatrix(IDENTITY),
    setTextMatrix: (matrix: Matrix) => {
      this.#textMatrix = this.#lineMatrix = matrix;
    },
    moveText: (x: number, y: number) =>
      this.handlers.setTextMatrix(multiply(this.#lineMatrix, [1, 0, 0, 1, x, y])),
    setLeadingMoveText: (x: number, y: number) => {
      this.#state.leading = -y;
      this.handlers.moveText(x, y);
    },
    nextLine: () => this.handlers.moveText(0, -this.#state.leading),
    showText: (glyphs: (ShownGlyph | number)[]) => this.#drawText(glyphs),
  };

  endImage(): void {
    const image = this.#unusedTransform;
    this.#unusedTransform = undefined;
    if (!image || widthOf(image) * heightOf(image) < 4) return;
    this.drawing.images.push(image);
    this.#backgrounds.push(image);
  }

  get #isHidden(): boolean {
    return this.#hidden.at(-1) ?? false;
  }

  #set(change: Partial<ReturnType<typeof initialState>>): void {
    Object.assign(this.#state, change);
  }

  #drawText(shown: (ShownGlyph | number)[]): void {
    const { font, size, stretch, rise, charSpacing, wordSpacing, mode, alpha, fill } = this.#state;
    this.#unusedTransform = undefined;
    if (!font) {
      this.drawing.hasBrokenFont = true;
      return;
    }
    const matrix = multiply(this.#state.matrix, this.#textMatrix);
    const [stepX, stepY] = font.isVertical ? [0, -1] : [stretch, 0];
    const [dx, dy] = [matrix[0] * stepX + matrix[2] * stepY, matrix[1] * stepX + matrix[3] * stepY];
    const scale = Math.hypot(dx, dy);
    const angle = Math.round((Math.atan2(dy * size, dx * size) * 180) / Math.PI);
    const height =
      Math.abs(size * font.scale * (matrix[0] * matrix[3] - matrix[1] * matrix[2])) /
      Math.hypot(matrix[0], matrix[1]);
    // Narrow letter spacing is part of a word. Some producers use a wide one to reach the next table cell.
    const tracking = shown.length > 2 && Math.abs(charSpacing) < Math.abs(size) * 0.35 ? charSpacing : 0;
    const isTransparent = mode === INVISIBLE_MODE || (alpha === 0 && mode !== STROKE_ONLY_MODE);
    let advance = 0;
    for (const glyph of shown) {
      if (typeof glyph === "number") {
        advance += ((font.isVertical ? glyph : -glyph) * size) / 1000;
        continue;
      }
      const width = (font.isVertical ? -(glyph.vmetric?.[0] ?? -1000) : glyph.width) * font.unit * size;
      const [x, y] = transformPoint(matrix, advance * stepX, advance * stepY + rise);
      advance += width + (charSpacing + (glyph.isSpace ? wordSpacing : 0)) * (font.isVertical ? -1 : 1);
      if (this.#isHidden || !(height >= 1) || !contains(this.page.box, x, y)) continue;
      const isWhite = mode === 0 && fill === WHITE;
      this.drawing.glyphs.push({
        text: glyphText(glyph.unicode, font),
        x,
        y,
        width: Math.abs(width + tracking) * scale,
        naturalWidth: glyph.width * font.unit,
        size: height,
        angle,
        font,
        isRawCode: glyph.unicode.charCodeAt(0) === glyph.originalCharCode,
        isInvisible:
          isTransparent || (isWhite && !this.#backgrounds.findLast((box) => contains(box, x + 1, y - 1))),
      });
    }
    this.#textMatrix = multiply(this.#textMatrix, [1, 0, 0, 1, advance * stepX, advance * stepY]);
  }

  #drawPath(paint: number, path: Float32Array, bounds: Float32Array): void {
    const { matrix, fill } = this.#state;
    const { stroke, closeStroke, fill: fillOnly, eoFill } = this.page.operators;
    const isStroked = paint !== fillOnly && paint !== eoFill;
    this.#unusedTransform = undefined;
    if (this.#isHidden || (!isStroked && fill === WHITE)) return;
    this.drawing.hasShapes = true;
    if (paint !== stroke && paint !== closeStroke) this.#backgrounds.push(transformBox(matrix, bounds));
    for (const points of straightSubpaths(path)) {
      const boxes = isStroked
        ? points.slice(1).map((point, index) => transformBox(matrix, [...(points[index] ?? point), ...point]))
        : [transformBox(matrix, extentOf(points))];
      for (const box of boxes) {
        const [thickness = 0, length = 0] = [widthOf(box), heightOf(box)].sort((a, b) => a - b);
        if (thickness <= (isStroked ? 1 : MAX_RULE_THICKNESS) && length > MAX_RULE_THICKNESS)
          this.drawing.rules.push(box);
      }
    }
  }
}

type Point = [x: number, y: number];

function extentOf(points: Point[]): number[] {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** The corners of each part of a path that has few of them. A curve counts as a corner, as in a rounded frame. */
function straightSubpaths(path: Float32Array): Point[][] {
  const subpaths: Point[][] = [];
  for (let index = 0; index < path.length; index++) {
    const command = path[index] ?? 0;
    const count = PATH_ARGUMENTS[command] ?? 0;
    if (command === 0) subpaths.push([]);
    index += count;
    const points = subpaths.at(-1);
    points?.push(count === 0 && points[0] ? points[0] : [path[index - 1] ?? 0, path[index] ?? 0]);
  }
  return subpaths.filter((points) => points.length <= 10);
}

export function drawingOf(list: { fnArray: number[]; argsArray: unknown[] }, page: PageContext): Drawing {
  const interpreter = new Interpreter(page);
  const handlers = new Map<number, (...args: never[]) => unknown>(
    Object.entries(interpreter.handlers).map(([name, handle]) => [
      page.operators[name as keyof Interpreter["handlers"]],
      handle,
    ]),
  );
  for (const [index, operator] of list.fnArray.entries()) {
    handlers.get(operator)?.(...((list.argsArray[index] ?? []) as never[]));
  }
  interpreter.endImage();
  return interpreter.drawing;
}
