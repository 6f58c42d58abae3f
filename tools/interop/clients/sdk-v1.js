// The JavaScript SDK 1.x as a partner. Usage: node sdk-v1.js LINK KEY QUESTION; prints what it saw, as JSON.
import assert from "node:assert/strict";

import { GetTaskRequest, SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

const [link, key, text] = process.argv.slice(2);
// Without the slash, the SDK drops the last part of the link.
const client = await new ClientFactory().createFromUrl(`${link}/`);
// This SDK never reads the card's security scheme, so the caller names the header.
const withKey = { serviceParameters: { "X-Embed-Key": key } };

const question = () =>
  SendMessageRequest.fromJSON({ message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }] } });

/** @param {import("@a2a-js/sdk").Artifact} artifact */
const textOf = ({ parts }) => parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("");

async function stream() {
  const seen = { id: "", streamed: "", remarks: 0, completed: false };
  for await (const { payload } of client.sendMessageStream(question(), withKey)) {
    if (payload?.$case === "task") {
      seen.id = payload.value.id;
    } else if (payload?.$case === "statusUpdate") {
      seen.completed = payload.value.status?.state === TaskState.TASK_STATE_COMPLETED;
      if (payload.value.status?.message) seen.remarks += 1;
    } else if (payload?.$case === "artifactUpdate" && payload.value.artifact) {
      seen.streamed = (payload.value.append ? seen.streamed : "") + textOf(payload.value.artifact);
    }
  }
  return seen;
}

const [task, { id, streamed, remarks, completed }] = await Promise.all([
  client.sendMessage(question(), withKey),
  stream(),
]);
assert("status" in task && task.status?.state === TaskState.TASK_STATE_COMPLETED && completed);
const stored = await client.getTask(GetTaskRequest.fromJSON({ id }), withKey);
const [sent, fetched] = [task, stored].map(({ artifacts }) => artifacts.map(textOf).join(""));
console.log(JSON.stringify({ sent, streamed, fetched, remarks }));
