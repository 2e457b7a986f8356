import { brokenPages } from "../support/broken-pages.js";
import { relayClient, sharedChrome } from "./support.js";

const chrome = sharedChrome();

brokenPages(() => relayClient(chrome), { scripts: true });
