import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";

const BINARY = path.resolve(
  process.env.DOORPLATE_BIN ?? path.join(import.meta.dirname, "../../target/debug/doorplate"),
);
/** Without the settings of any server that the person running the tests has. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("DOORPLATE_")));

export const OWNER = "owner@example.com";
export const PASSWORD = "correct horse battery";

/** The binary on a free port, with a data folder of its own. */
export class Server {
  private constructor(
    private readonly child: ChildProcess,
    readonly folder: string,
    readonly setupAddress: string,
  ) {}

  static async start(flags: string[] = []): Promise<Server> {
    const folder = mkdtempSync(path.join(tmpdir(), "doorplate-"));
    const child = spawn(BINARY, ["serve", "--listen=127.0.0.1:0", `--data-dir=${folder}`, ...flags], { env });
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      const address = /http\S+\/cabinet\/setup\S+/.exec(line)?.[0];
      if (address) return new Server(child, folder, address);
    }
    throw new Error(`${BINARY} ended without printing a set-up address:\n${log}`);
  }

  get origin(): string {
    return new URL(this.setupAddress).origin;
  }

  /** Creates the operator from the command line, and returns a management token. */
  createOwner(team: string): string {
    this.admin(["create-user", `--email=${OWNER}`, `--team=${team}`], PASSWORD);
    return this.admin(["create-token", `--email=${OWNER}`]).trim();
  }

  private admin(words: string[], input = ""): string {
    return execFileSync(BINARY, ["admin", ...words, `--data-dir=${this.folder}`], {
      env,
      input,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  async stop(): Promise<void> {
    if (this.child.kill("SIGKILL")) await once(this.child, "exit");
    rmSync(this.folder, { recursive: true });
  }
}
