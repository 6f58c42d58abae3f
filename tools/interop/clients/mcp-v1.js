// The official TypeScript MCP client, version 1. mcp_clients.py is the other end.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { serve } from "./lines.js";

/** @param {{link: string, key: string, streaming: boolean, message: Record<string, unknown>}} call */
async function makeCall({ link, key, streaming, message }) {
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  const transport = new StreamableHTTPClientTransport(new URL(link), { requestInit });
  const client = new Client({ name: "interop", version: "1.0.0" });
  await client.connect(transport);
  try {
    /** @type {(string | undefined)[]} */
    const progress = [];
    /** @param {{message?: string}} told */
    const note = (told) => void progress.push(told.message);
    // Listing the tools makes the client check each result against the tool's schema.
    const { tools } = await client.listTools();
    const result = await client.callTool(
      { name: "ask", arguments: message },
      undefined,
      streaming ? { onprogress: note } : {},
    );
    return { revision: transport.protocolVersion, tools, progress, result };
  } finally {
    await client.close();
  }
}

await serve(makeCall);
