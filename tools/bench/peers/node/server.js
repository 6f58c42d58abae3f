// Peer on the official JavaScript SDK. Usage: PEER_KEY=… node server.js PORT SQLITE_FILE
// The file needs its tables first: a2a-db upgrade --store tasks --url sqlite:FILE
import { timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { AGENT_CARD_PATH, AgentCard, TaskState } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler } from "@a2a-js/sdk/server";
import { DatabaseTaskStore } from "@a2a-js/sdk/server/database";
import { UserBuilder, agentCardHandler, jsonRpcHandler } from "@a2a-js/sdk/server/express";
import Database from "better-sqlite3";
import express from "express";
import { Kysely, SqliteDialect } from "kysely";

const PIECES = Array.from({ length: 20 }, () => "The answer is here. ");
const ANSWER = PIECES.join("");

const [port, file] = process.argv.slice(2);
const key = Buffer.from(process.env.PEER_KEY ?? "");

/** @param {TaskState} state */
const status = (state) => ({ state, message: undefined, timestamp: new Date().toISOString() });

/** @type {import("@a2a-js/sdk/server").AgentExecutor} */
const agent = {
  async execute({ taskId, contextId, userMessage }, bus) {
    bus.publish(
      AgentEvent.task({
        id: taskId,
        contextId,
        status: status(TaskState.TASK_STATE_SUBMITTED),
        artifacts: [],
        history: [userMessage],
        metadata: undefined,
      }),
    );
    const content = userMessage.parts[0]?.content;
    const text = content?.$case === "text" ? content.value : "";
    const pieces = text === "stream" || text === "slow" ? PIECES : [ANSWER];
    for (const [place, value] of pieces.entries()) {
      if (text === "slow") await sleep(1000);
      bus.publish(
        AgentEvent.artifactUpdate({
          taskId,
          contextId,
          artifact: {
            artifactId: "answer",
            name: "",
            description: "",
            extensions: [],
            parts: [{ content: { $case: "text", value }, filename: "", mediaType: "", metadata: undefined }],
            metadata: undefined,
          },
          append: place > 0,
          lastChunk: place === pieces.length - 1,
          metadata: undefined,
        }),
      );
    }
    const completed = status(TaskState.TASK_STATE_COMPLETED);
    bus.publish(AgentEvent.statusUpdate({ taskId, contextId, status: completed, metadata: undefined }));
    bus.finished();
  },
  cancelTask: () => Promise.resolve(),
};

/** @type {(request: express.Request, response: express.Response, next: express.NextFunction) => void} */
const requireKey = (request, response, next) => {
  const given = Buffer.from(request.get("x-embed-key") ?? "");
  if (given.length === key.length && timingSafeEqual(given, key)) next();
  else response.status(401).json({ error: "X-Embed-Key required" });
};

const database = new Database(file);
database.pragma("journal_mode = WAL");
database.pragma("synchronous = FULL");
const store = new DatabaseTaskStore(new Kysely({ dialect: new SqliteDialect({ database }) }));

const cardText = readFileSync(new URL("../card.json", import.meta.url), "utf8");
/** @type {unknown} */
const card = JSON.parse(cardText.replace("127.0.0.1", `127.0.0.1:${port}`));
const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(card), store, agent);

const app = express();
app.disable("x-powered-by");
// The card handler sets its own; Express would also hash every RPC reply.
app.disable("etag");
// The card handler stringifies what it is given, so it gets the wire form of the card.
const agentCardProvider = () => Promise.resolve(/** @type {AgentCard} */ (card));
app.use(`/${AGENT_CARD_PATH}`, agentCardHandler({ agentCardProvider }));
app.use("/", requireKey, jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }));
app.listen(Number(port), "127.0.0.1", 2048, (error) => {
  if (error) throw error;
});
