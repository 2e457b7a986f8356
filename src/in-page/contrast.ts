/** Whether text of this style has the colour of what is behind it, or none, once `filter` is applied. */
export type ContrastTest = (element: Element, style: CSSStyleDeclaration, filter?: string) => boolean;

/** What the colours of a page hide. */
export interface Contrast {
  lacksContrast: ContrastTest;
  /** From 0 to 1, for a colour in any syntax. */
  alphaOf(color: string): number;
}

/** Runs in the page, so it uses nothing outside itself. */
export function createContrast(): Contrast {
  const root = document.documentElement;
  const MAX_LAYERS = 20;

  const memoize = <K, V>(compute: (key: K) => V): ((key: K) => V) => {
    const known = new Map<K, V>();
    return (key) => {
      if (!known.has(key)) known.set(key, compute(key));
      return known.get(key) as V;
    };
  };

  /** Computed colours keep their colour space, so a canvas converts those that are not sRGB. */
  let context: OffscreenCanvasRenderingContext2D | null | undefined;
  const paint = (color: string, filter = "none"): number[] => {
    context ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    if (!context) return [];
    context.clearRect(0, 0, 1, 1);
    context.fillStyle = color;
    context.filter = filter;
    context.fillRect(0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data].map((part, index) => (index < 3 ? part : part / 255));
  };
  const rgba = memoize((color: string): number[] => {
    if (color.startsWith("rgb")) return [...(color.match(/[\d.]+/g) ?? []).map(Number), 1];
    return /^(ok)?l(ab|ch)\(|^color\(/.test(color) ? paint(color) : [];
  });
  const colorsIn = (value: string): string[] => value.match(/\b(rgba?|(ok)?l(ab|ch)|color)\([^)]*\)/g) ?? [];
  const alphaOf = (color: string): number => rgba(color)[3] ?? 1;

  /** The children that may be painted behind their siblings' text: pictures, and boxes without text. */
  const layersOf = memoize((host: Element): { layer: Element; box: DOMRect }[] => {
    const layers = [];
    let layer = host.firstElementChild;
    for (let count = 0; layer && count < MAX_LAYERS; count++, layer = layer.nextElementSibling) {
      if (!/\S/.test(layer.textContent ?? "") || layer.querySelector("img"))
        layers.push({ layer, box: layer.getBoundingClientRect() });
    }
    return layers;
  });
  const hasPseudoLayer = memoize((host: Element): boolean =>
    ["::before", "::after"].some((part) => getComputedStyle(host, part).position === "absolute"),
  );

  /** Whether a picture or a layer may lie between the element's text and the background of `painted`. */
  const mayHaveBackdrop = (element: Element, painted: Element | null): boolean => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isBehind = ({ layer, box }: { layer: Element; box: DOMRect }): boolean =>
      box.left < right &&
      box.right > left &&
      box.top < bottom - 1 &&
      box.bottom > top + 1 &&
      !layer.contains(element);
    for (let at: Element | null = element; at && at !== root; at = at === painted ? null : at.parentElement) {
      if (hasPseudoLayer(at) || (at !== element && layersOf(at).some(isBehind))) return true;
    }
    return false;
  };

  const defaultColor = getComputedStyle(root).colorScheme.includes("dark") ? "" : "rgb(255, 255, 255)";
  /** Whether `ink`, which may be translucent, leaves no mark on the opaque colour `behind`. */
  const blendsIn = (ink: number[], behind: number[]): boolean =>
    behind[3] === 1 &&
    [0, 1, 2].every((part) => Math.abs((ink[part] ?? 999) - (behind[part] ?? 0)) * (ink[3] ?? 1) <= 8);

  /** The nearest background behind an element's text. `painted` is null for the browser's default. */
  const backgroundOf: (element: Element | null) => {
    painted: Element | null;
    color: string;
    hasImage: boolean;
  } = memoize((element) => {
    if (!element) return { painted: null, color: defaultColor, hasImage: false };
    const style = getComputedStyle(element);
    const image = style.backgroundImage;
    // A gradient of one colour is that colour.
    const stops = image === "none" || image.includes("url(") ? [] : [...new Set(colorsIn(image))];
    const plain = stops.length === 1 && style.backgroundSize === "auto" ? stops[0] : undefined;
    const [color, hasImage] = [plain ?? style.backgroundColor, image !== "none" && !plain];
    if (hasImage || alphaOf(color) === 1) return { painted: element, color, hasImage };
    const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot).host;
    const outer = backgroundOf(parent ?? null);
    const isUnseen = alphaOf(color) === 0 || blendsIn(rgba(color), rgba(outer.color));
    return isUnseen ? outer : { painted: element, color, hasImage };
  });
  const hasShapes = memoize(
    (svg: Element) => svg.querySelector("rect,path,circle,ellipse,polygon,image,use") !== null,
  );

  const lacksContrast: ContrastTest = (element, style, filter = "") => {
    const svg = (element as SVGElement).ownerSVGElement;
    const color = svg ? style.fill : style.webkitTextFillColor;
    const isTransparent = color === "none" || alphaOf(color) * (svg ? Number(style.fillOpacity) : 1) < 0.05;
    const background = backgroundOf(element);
    const behind = rgba(background.color);
    // A filter also changes the element's own background, but not one further out.
    const isFiltered = /bright|contrast|invert/.test(filter) && background.painted !== element;
    const isSame = isFiltered
      ? blendsIn(paint(color, filter), behind)
      : color === background.color || blendsIn(rgba(color), behind);
    if (!isTransparent && !isSame) return false;
    if (svg) return style.stroke === "none" && (isTransparent || !hasShapes(svg));
    const hasShadow = colorsIn(style.textShadow).some((shadow) => !blendsIn(rgba(shadow), behind));
    if (hasShadow || style.webkitTextStrokeWidth !== "0px") return false;
    const { painted, hasImage } = background;
    if (isTransparent) return !(painted && getComputedStyle(painted).backgroundClip.includes("text"));
    return !hasImage && !mayHaveBackdrop(element, painted);
  };

  return { lacksContrast, alphaOf };
}
