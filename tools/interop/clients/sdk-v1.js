// The JavaScript SDK 1.x as a partner: sends a message, and reads its task again.
import { GetTaskRequest, SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

import { serve } from "./lines.js";

/** @param {{link: string, key: string, streaming: boolean, message: object}} call */
async function send({ link, key, streaming, message }) {
  // Without the slash, the SDK drops the last part of the link.
  const client = await new ClientFactory().createFromUrl(`${link}/`);
  // This SDK never reads the card's security scheme, so the caller names the header.
  const withKey = { serviceParameters: { "X-Embed-Key": key } };
  const request = SendMessageRequest.fromJSON({ message });

  /** @type {StreamResponse[]} */
  const responses = [];
  if (streaming) {
    for await (const response of client.sendMessageStream(request, withKey)) responses.push(response);
  } else {
    const value = await client.sendMessage(request, withKey);
    responses.push({ payload: "status" in value ? { $case: "task", value } : { $case: "message", value } });
  }

  const events = responses.map((response) => StreamResponse.toJSON(response));
  const first = responses[0].payload;
  if (first?.$case === "message") return { events };
  const id = first?.$case === "task" ? first.value.id : first?.value.taskId;
  return { events, fetched: Task.toJSON(await client.getTask(GetTaskRequest.fromJSON({ id }), withKey)) };
}

await serve(send);
