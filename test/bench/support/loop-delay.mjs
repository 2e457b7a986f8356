// Preloaded into a server. On SIGUSR2 it prints the longest delay of the event loop since the last such signal.
import { monitorEventLoopDelay } from "node:perf_hooks";

const delays = monitorEventLoopDelay({ resolution: 20 });
delays.enable();
process.on("SIGUSR2", () => {
  console.error(`longest delay: ${Math.round(delays.max / 1e6)}`);
  delays.reset();
});
