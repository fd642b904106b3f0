// A reverse proxy and a slow network, each started on loopback for one test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";

import { expect } from "@playwright/test";

import { scratch } from "./handwave.js";

let nextPort = 20_000 + 500 * Number(process.env.TEST_PARALLEL_INDEX ?? 0);

/** From under the range that the system hands out, so that no other test's connection can take it meanwhile. */
export async function freePort() {
  const server = net.createServer().listen(nextPort++, "127.0.0.1");
  const isFree = await once(server, "listening").catch(() => false);
  if (!isFree) return freePort();
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Offers a server under /lab/handwave, over HTTPS. `handle` is caddy's word for keeping or dropping that path. */
export async function caddy(port, serverPort, handle) {
  const folder = scratch();
  const config = `{
    admin off
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
  }
  https://localhost:${port} {
    tls internal
    ${handle} /lab/handwave* {
      reverse_proxy 127.0.0.1:${serverPort}
    }
  }`;
  fs.writeFileSync(path.join(folder, "Caddyfile"), config);
  const env = { ...process.env, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder };
  const child = spawn("caddy", ["run"], { cwd: folder, env, stdio: "ignore" });
  const exited = once(child, "exit");
  await expect
    .poll(() => fs.readdirSync(folder, { recursive: true }).some((name) => name.endsWith("localhost.crt")))
    .toBe(true);
  return { stop: () => (child.kill("SIGKILL"), exited) };
}

/** Passes connections on to a port, and holds back everything for half of `delayMs` each way. */
export async function slowNetwork(port, delayMs) {
  const sockets = new Set();
  const server = net.createServer((near) => {
    const far = net.connect(port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on("data", (bytes) => setTimeout(() => to.write(bytes), delayMs / 2));
      from.on("close", () => setTimeout(() => to.end(), delayMs / 2)).on("error", () => {});
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    stop: () => (sockets.forEach((it) => it.destroy()), server.close()),
  };
}
