import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** Somebody's website. It is on `localhost`, which a browser takes for another site than the server's 127.0.0.1. */
export class Site {
  /** What follows the page's own content. */
  html = "";
  headers: Record<string, string> = {};
  private readonly server = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...this.headers });
    response.end(`<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
      <meta name="viewport" content="width=device-width"><meta name="theme-color" content="#0b6e4f">
      <main><h1>Shop</h1><p>Bolts and nuts.</p></main>${this.html}`);
  });

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  get origin(): string {
    return `http://localhost:${(this.server.address() as AddressInfo).port}`;
  }
}
