/**
 * Asks the desktop to open a URL, passed as one argument and never through a shell. A machine
 * with no opener is not an error: the URL reaches the caller in other ways too.
 */
export async function openInBrowser(url: string): Promise<void> {
  const { spawn } = await import("node:child_process");
  const openers: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
    darwin: ["open"],
    win32: ["rundll32", "url.dll,FileProtocolHandler"],
  };
  const [command, ...args] = openers[process.platform] ?? ["xdg-open"];
  spawn(command, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
