import { resolve } from "node:path";
import { MAX_TIMER_MS } from "../../core/util/time.js";
import { installExtension } from "../../drivers/relay/folder.js";
import { ensureCode, replaceCode } from "../../drivers/relay/pairing.js";
import { RelayServer } from "../../drivers/relay/relay-server.js";
import { type Command, EXIT } from "../command.js";
import { relayOf } from "../parts.js";
import type { Layout } from "../terminal/layout.js";
import { Output } from "../terminal/output.js";

interface Pairing {
  path: string;
  url: string;
  code: string;
}

export const command: Command = {
  name: "extension",
  summary: "Set up the Chrome extension for the relay driver",
  flags: {
    "new-code": { help: "Replace the pairing code, which disconnects every paired browser" },
    json: { help: "Print { path, url, code } and exit" },
    "no-json": { help: "Print text, which is the default even when the output is piped" },
  },
  settings: ["client"],
  relevantSettings: ["config", "dotenv", "stateDir", "relayUrl"],
  examples: ["searchwright extension", "searchwright extension --relay-url http://127.0.0.1:15553"],
  async run({ flags, settings, signal }) {
    const { address, stateDir } = relayOf(settings);
    const path = resolve(await installExtension(stateDir));
    const code = await (flags["new-code"] ? replaceCode(stateDir) : ensureCode(stateDir));
    const pairing = { path, url: `http://${address}`, code };
    // The steps are for a person, even one who reads them through a pipe.
    const output = new Output(Boolean(flags.json));
    output.answer(pairing, (layout) => render(pairing, layout));
    if (output.json || !process.stdout.isTTY) return EXIT.ok;

    output.note(
      "\nWaiting for the extension to connect. Ctrl-C stops waiting; pairing works without it.",
      "dim",
    );
    const server = new RelayServer(address, stateDir);
    await server.waitForExtension(MAX_TIMER_MS, signal).finally(() => server.close());
    output.note('The extension is paired. Try: searchwright "raft vs paxos" --driver relay', "green");
    return EXIT.ok;
  },
};

function render({ path, url, code }: Pairing, layout: Layout): string[] {
  const steps = [
    "In Chrome, open chrome://extensions and turn on Developer mode.",
    'Press "Load unpacked" and choose the folder above. If it is loaded already, press its reload button.',
    'Open the extension\'s options (Details, then "Extension options"), enter the address and the code, and save.',
  ];
  // These are never wrapped, so that they can be copied.
  const fact = (name: string, value: string): string => `${name.padEnd(14)}${layout.paint(value, "bold")}`;
  return [
    fact("Folder", path),
    fact("Address", url),
    fact("Pairing code", code),
    "",
    ...steps.map((step, index) => layout.paragraph(step, { label: `${index + 1}. ` })),
    "",
    layout.paragraph("Keep the code secret: it opens your signed-in pages. --new-code replaces it."),
  ];
}
