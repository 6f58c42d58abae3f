// An agent on the JavaScript SDK 1.x that speaks A2A 1.0 alone. Usage: node sdk-v1.js FOLDER PORT
// It plays the scripts that agents.py wrote to the folder, and serves the folder under /files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import {
  AGENT_CARD_PATH,
  AgentCard,
  Message,
  Part,
  Task,
  TaskArtifactUpdateEvent,
  TaskStatusUpdateEvent,
} from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore, STATE_HEADERS_KEY } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler } from "@a2a-js/sdk/server/express";
import express from "express";

/** @typedef {{message?: object, statusUpdate?: object, artifactUpdate?: object, echo?: "parts" | "request"}} Step */

const [folder, port] = process.argv.slice(2);
/** @type {(name: string) => unknown} */
const read = (name) => JSON.parse(readFileSync(`${folder}/${name}`, "utf8"));
const scripts = /** @type {Record<string, Step[]>} */ (read("scripts.json"));

/** @type {import("@a2a-js/sdk/server").AgentExecutor} */
const agent = {
  execute({ taskId, contextId, userMessage, task, request, context }, bus) {
    const text = userMessage.parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("\n");
    const script = Object.entries(scripts).find(([words]) => text.includes(words))?.[1];
    assert(script);
    /** @param {object} update */
    const publishArtifact = (update) =>
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ ...update, taskId, contextId })));

    if (!script[0].message) {
      const submitted = { id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } };
      // This SDK wants a task first in every turn. It keeps the stored task's artifacts.
      bus.publish(AgentEvent.task({ ...Task.fromJSON(submitted), artifacts: task?.artifacts ?? [] }));
    }
    for (const { message, statusUpdate, artifactUpdate, echo } of script) {
      if (message) {
        bus.publish(AgentEvent.message(Message.fromJSON(message)));
      } else if (statusUpdate) {
        bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ ...statusUpdate, taskId, contextId })));
      } else if (artifactUpdate) {
        publishArtifact(artifactUpdate);
      } else if (echo === "parts") {
        publishArtifact({ artifact: { artifactId: "received", parts: userMessage.parts.map((p) => Part.toJSON(p)) } });
      } else {
        const data = {
          headers: context.state.get(STATE_HEADERS_KEY),
          messageMetadata: userMessage.metadata ?? {},
          requestMetadata: request.metadata ?? {},
        };
        publishArtifact({ artifact: { artifactId: "request", parts: [{ data }] } });
      }
    }
    bus.finished();
    return Promise.resolve();
  },
  // A script is over before anyone could stop it.
  cancelTask: () => Promise.resolve(),
};

const supportedInterfaces = [{ url: `http://127.0.0.1:${port}/`, protocolBinding: "JSONRPC", protocolVersion: "1.0" }];
const card = AgentCard.fromJSON(Object.assign({ supportedInterfaces }, read("card.json")));
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), agent);

const app = express();
app.use(`/${AGENT_CARD_PATH}`, agentCardHandler({ agentCardProvider: requestHandler }));
app.use("/files", express.static(folder));
app.use("/", jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
const server = app.listen(Number(port), "127.0.0.1", (error) => {
  if (error) throw error;
});
// A connection that closes just as a client uses it again would fail that call.
server.keepAliveTimeout = 3_600_000;
