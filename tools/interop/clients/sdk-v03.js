// The JavaScript SDK 0.3 as a partner. Usage: node sdk-v03.js LINK KEY QUESTION; prints what it saw, as JSON.
import assert from "node:assert/strict";

import { ClientFactory } from "a2a-sdk-v03/client";

const [link, key, text] = process.argv.slice(2);
// The empty path makes the SDK fetch the link as it is.
const client = await new ClientFactory().createFromUrl(link, "");
const withKey = { serviceParameters: { "X-Embed-Key": key } };

/** @returns {import("a2a-sdk-v03").MessageSendParams} */
const question = () => ({
  message: { kind: "message", messageId: crypto.randomUUID(), role: "user", parts: [{ kind: "text", text }] },
});

/** @param {import("a2a-sdk-v03").Artifact} artifact */
const textOf = ({ parts }) => parts.map((part) => (part.kind === "text" ? part.text : "")).join("");

async function stream() {
  const events = [];
  for await (const event of client.sendMessageStream(question(), withKey)) events.push(event);
  return events;
}

const [task, [first, ...updates]] = await Promise.all([client.sendMessage(question(), withKey), stream()]);
const statuses = updates.filter((event) => event.kind === "status-update");
assert(task.kind === "task" && task.status.state === "completed");
assert(first.kind === "task" && statuses.at(-1)?.final && statuses.at(-1)?.status.state === "completed");

const streamed = updates
  .filter((event) => event.kind === "artifact-update")
  .reduce((answer, { append, artifact }) => (append ? answer : "") + textOf(artifact), "");
const stored = await client.getTask({ id: first.id }, withKey);
const [sent, fetched] = [task, stored].map(({ artifacts = [] }) => artifacts.map(textOf).join(""));
const remarks = statuses.filter(({ status }) => status.message).length;
console.log(JSON.stringify({ sent, streamed, fetched, remarks }));
