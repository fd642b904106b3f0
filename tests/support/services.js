// PostgreSQL, S3 and a reverse proxy, each started on loopback for one test.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";

import { expect } from "@playwright/test";

import { scratch } from "./handwave.js";

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function start(command, args, options, signal = "SIGKILL") {
  const child = spawn(command, args.map(String), { stdio: "ignore", ...options });
  const exited = once(child, "exit");
  return () => (child.kill(signal), exited);
}

export async function postgres() {
  const versions = "/usr/lib/postgresql";
  const program = (name) =>
    path.join(process.env.POSTGRES ?? path.join(versions, fs.readdirSync(versions).at(-1), "bin"), name);
  const [folder, [port]] = [scratch(), await freePorts(1)];
  // It refuses to run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534, cwd: folder } : {};
  if (user.uid) fs.chownSync(folder, user.uid, user.gid);
  execFileSync(program("initdb"), ["-D", folder, "-U", "handwave", "--auth=trust", "--no-sync", "-E", "UTF8"], {
    stdio: "ignore",
    ...user,
  });
  const stop = start(program("postgres"), ["-D", folder, "-p", port, "-h", "127.0.0.1", "-k", folder], user, "SIGQUIT");
  await expect(() => execFileSync(program("pg_isready"), ["-h", "127.0.0.1", "-p", `${port}`])).toPass({
    timeout: 30_000,
  });
  return { url: `postgres://handwave@127.0.0.1:${port}/postgres`, stop };
}

export async function bucket() {
  const [folder, ports] = [scratch(), await freePorts(8)];
  const identity = {
    name: "test",
    credentials: [{ accessKey: "test", secretKey: "test" }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  fs.writeFileSync(path.join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const where = ["master", "volume", "filer", "s3"].flatMap((part, at) => [
    `-${part}.port=${ports[2 * at]}`,
    `-${part}.port.grpc=${ports[2 * at + 1]}`,
  ]);
  const options = [
    "-s3",
    "-s3.config=s3.json",
    "-s3.port.iceberg=0",
    "-master.telemetry=false",
    "-master.volumeSizeLimitMB=256",
    "-volume.max=40",
    "-master.raftHashicorp",
  ];
  const stop = start(
    process.env.WEED ?? "weed",
    ["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", ...where, ...options],
    { cwd: folder },
  );
  // A folder of the filer's is a bucket.
  const put = async () =>
    (await fetch(`http://127.0.0.1:${ports[4]}/buckets/takes/ready`, { method: "PUT", body: "x".repeat(2000) })).status;
  await expect(async () =>
    expect([await put(), (await fetch(`http://127.0.0.1:${ports[6]}/`)).status]).toEqual([201, 403]),
  ).toPass({ timeout: 60_000, intervals: [250] });
  const env = {
    AWS_ENDPOINT: `http://127.0.0.1:${ports[6]}`,
    AWS_ALLOW_HTTP: "true",
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_REGION: "us-east-1",
  };
  const has = async (key) =>
    (await fetch(`http://127.0.0.1:${ports[4]}/buckets/takes/handwave/${key}`, { method: "HEAD" })).ok;
  return { url: "s3://takes/handwave", env, has, stop };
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
  const stop = start("caddy", ["run"], {
    cwd: folder,
    env: { ...process.env, XDG_DATA_HOME: folder, XDG_CONFIG_HOME: folder },
  });
  await expect
    .poll(() => fs.readdirSync(folder, { recursive: true }).some((name) => name.endsWith("localhost.crt")))
    .toBe(true);
  return { stop };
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
