// The official TypeScript MCP client, version 2. mcp_clients.py is the other end.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Host } from "./consenting.js";
import { serve } from "./lines.js";

/**
 * The first connection fails, and has by then sent the person to consent.
 * @param {string} link
 * @param {string} key
 */
async function authorized(link, key) {
  const host = new Host(key);
  const transport = new StreamableHTTPClientTransport(new URL(link), { authProvider: host });
  await new Client({ name: "interop", version: "1.0.0" }).connect(transport).catch((error) => {
    if (!host.callback.has("code")) throw error;
  });
  await transport.finishAuth(host.callback);
  host.spoilAccessToken();
  return { authProvider: host };
}

/** @param {{link: string, key: string, oauth?: boolean, streaming: boolean, message: Record<string, unknown>}} call */
async function makeCall({ link, key, oauth, streaming, message }) {
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  const options = oauth ? await authorized(link, key) : { requestInit };
  const transport = new StreamableHTTPClientTransport(new URL(link), options);
  const client = new Client({ name: "interop", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  try {
    /** @type {(string | undefined)[]} */
    const progress = [];
    /** @param {{message?: string}} told */
    const note = (told) => void progress.push(told.message);
    // Listing the tools makes the client check each result against the tool's schema.
    const { tools } = await client.listTools();
    const result = await client.callTool({ name: "ask", arguments: message }, streaming ? { onprogress: note } : {});
    return { revision: client.getNegotiatedProtocolVersion(), tools, progress, result };
  } finally {
    await client.close();
  }
}

await serve(makeCall);
