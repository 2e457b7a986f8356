/** One `--flag`. Without `value` it is a switch. */
export interface Flag {
  help: string;
  /** What its value is called in the help, such as `FILE`. */
  value?: string;
  /** Makes the value optional: the next word is taken only if it matches. */
  optional?: RegExp;
  /** Lets the flag be repeated; the values are joined by commas. */
  list?: boolean;
  short?: string;
}

/** The flags that were given, by name. One given without a value holds `"true"`. */
export type FlagValues = Readonly<Record<string, string | undefined>>;

/**
 * `client`: the options of a `SearchClient`. `address`: a server's host, port and token. `tools`: tool
 * sets, browser sessions and the log. `http`: what only a listening server needs.
 */
export type SettingGroup = "client" | "address" | "tools" | "http";
