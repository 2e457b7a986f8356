import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ports that systems hand out for `listen(0)` and outgoing connections, and above those that browsers bar. */
const [FIRST, COUNT] = [20_000, 12_000];
let next = process.pid;

/**
 * A loopback port that stays free until a test listens on it. A port that `listen(0)` gave and took back would not:
 * any other server may get it next. Test processes keep out of each other's way by holding the UDP port of the same
 * number until they end.
 */
export async function reservePort() {
  for (let tries = 0; tries < 100; tries++) {
    const port = FIRST + (next++ % COUNT);
    const claim = createSocket("udp4").unref();
    const probe = createServer();
    try {
      await once(claim.bind(port, "127.0.0.1"), "listening");
      await once(probe.listen(port, "127.0.0.1"), "listening");
      await once(probe.close(), "close");
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
  }
  throw new Error(`Found no free port from ${FIRST} on.`);
}
