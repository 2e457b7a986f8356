import type { Script } from "../markdown/scripts.js";

/** The formatting that changes what text says. A missing member is inherited. */
export interface TextStyle {
  script?: Script | "baseline";
  isHidden?: boolean;
  isStruck?: boolean;
  isWhite?: boolean;
  /** It has a colour behind it. */
  isShaded?: boolean;
}

const MAX_ANCESTORS = 20;

/** `own`, with what it leaves open taken from `inherited`. */
export function cascade(own: TextStyle, inherited: TextStyle): TextStyle {
  return {
    script: own.script ?? inherited.script,
    isHidden: own.isHidden ?? inherited.isHidden,
    isStruck: own.isStruck ?? inherited.isStruck,
    isWhite: own.isWhite ?? inherited.isWhite,
    isShaded: own.isShaded || inherited.isShaded,
  };
}

/** The named styles of a document, each of which may be based on another. */
export class Styles {
  readonly #styles = new Map<string | undefined, { style: TextStyle; parent?: string }>();

  define(name: string | undefined, style: TextStyle, parent: string | undefined): void {
    if (name !== undefined) this.#styles.set(name, { style, parent });
  }

  get(name: string | undefined, depth = 0): TextStyle {
    const found = depth < MAX_ANCESTORS && this.#styles.get(name);
    return found ? cascade(found.style, this.get(found.parent, depth + 1)) : {};
  }
}
