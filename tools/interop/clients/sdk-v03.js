// The JavaScript SDK 0.3 as a partner: sends a message, and reads its task again.
import { ClientFactory } from "a2a-sdk-v03/client";

import { serve } from "./lines.js";

/** @param {{link: string, key: string, streaming: boolean, message: import("a2a-sdk-v03").Message}} call */
async function send({ link, key, streaming, message }) {
  // The empty path makes the SDK fetch the link as it is.
  const client = await new ClientFactory().createFromUrl(link, "");
  const withKey = { serviceParameters: { "X-Embed-Key": key } };

  const events = [];
  if (streaming) for await (const event of client.sendMessageStream({ message }, withKey)) events.push(event);
  else events.push(await client.sendMessage({ message }, withKey));

  const [first] = events;
  if (first.kind === "message") return { events };
  return { events, fetched: await client.getTask({ id: first.kind === "task" ? first.id : first.taskId }, withKey) };
}

await serve(send);
