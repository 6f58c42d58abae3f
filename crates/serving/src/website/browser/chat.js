const TURNS = `${location.pathname}/turns`;
const OFFLINE = "The chat cannot be reached. Check your connection, and try again.";
const MOST_RECONNECTS = 8;

const [scroller, log, problem, sendButton, newButton] = ["scroller", "log", "problem", "send", "new"].map((id) =>
  document.getElementById(id),
);
const [form, field] = [document.querySelector("form"), document.querySelector("textarea")];
const given = new URLSearchParams(location.hash.slice(1));

let secret = keptSecret();
/** The thread's last turn. */
let latest;
/** Ends whatever is being read of the thread. Set while something is. */
let reading;

// The page around the frame is one of the owner's origins, or the browser would not show the frame.
const tellPage = (message) => parent.postMessage(message, "*");

function keptSecret() {
  try {
    return sessionStorage.getItem(TURNS);
  } catch {
    return given.get("secret");
  }
}

function newSecret() {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  secret = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    sessionStorage.setItem(TURNS, secret);
  } catch {
    tellPage({ keep: secret });
  }
}

function takeColor(color) {
  if (!/^#[0-9a-f]{6}$/.test(color)) return;
  const [red, green, blue] = [1, 3, 5].map((at) => ((parseInt(color.slice(at, at + 2), 16) + 14) / 269) ** 2.4);
  // At this luminance black and white have the same contrast, of 4.58.
  const ink = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
  document.documentElement.style.setProperty("--color", color);
  document.documentElement.style.setProperty("--on-color", ink);
}

class Refusal extends Error {
  constructor({ status, detail }) {
    super(detail ?? OFFLINE);
    this.status = status;
  }
}

async function call(path, options = {}) {
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
  const response = await fetch(TURNS + path, { headers, credentials: "omit", ...options });
  if (!response.ok) throw new Refusal(await response.json().catch(() => ({ status: response.status })));
  return response;
}

function report(error) {
  if (error.name !== "AbortError") problem.textContent = error instanceof Refusal ? error.message : OFFLINE;
}

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

/** The server makes `html` of Markdown, and lets no markup of the writer's through. */
function prose({ html }) {
  const made = element("div", { className: "prose", dir: "auto", innerHTML: html });
  for (const wide of made.querySelectorAll("pre, table")) wide.tabIndex = 0;
  // The frame's own heading is the only one above them.
  for (const heading of made.querySelectorAll("h3")) heading.ariaLevel = "2";
  return made;
}

function bubble(speaker, ...content) {
  const label = element("span", { className: "unseen" }, speaker === "visitor" ? "You: " : "Agent: ");
  return element("div", { className: speaker }, label, ...content);
}

function remarksOf({ remarks }) {
  const lines = remarks.map((remark) => element("p", { dir: "auto" }, remark.text ?? `Used ${remark.name}`));
  return lines.length ? [element("details", {}, element("summary", {}, "Reasoning and steps"), ...lines)] : [];
}

function fileOf(turn, { id, name, url }) {
  const label = name ?? "File";
  if (!id) return element(url ? "a" : "span", url ? { href: url } : {}, label);
  const save = async () => {
    const href = URL.createObjectURL(await (await call(`/${turn.id}/files/${id}`)).blob());
    element("a", { href, download: label, target: "_self" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return element("button", { type: "button", onclick: () => save().catch(report) }, `Save ${label}`);
}

function chips(label, items) {
  const list = element("ul", { className: "chips", ariaLabel: label }, ...items.map((item) => element("li", {}, item)));
  return items.length ? [list] : [];
}

function answerOf(turn) {
  const texts = [turn.answer, turn.notice].filter((text) => text?.html).map(prose);
  // A source that the answer names already is not listed again.
  const said = texts.map((text) => text.textContent).join();
  const sources = turn.sources.filter(({ title, url }) => url && !said.includes(title));
  const content = [
    ...remarksOf(turn),
    ...texts,
    ...turn.data.map((data) => element("pre", { tabIndex: 0 }, data)),
    ...chips(
      "Files",
      turn.files.map((file) => fileOf(turn, file)),
    ),
    ...chips(
      "Sources",
      sources.map(({ title, url }) => element("a", { href: url, dir: "auto" }, title)),
    ),
  ];
  const note = {
    working: texts.length ? "" : "Working…",
    canceled: "Stopped.",
    rejected: turn.notice ? "" : "The agent declined this.",
    completed: content.length ? "" : "The agent gave no answer.",
  }[turn.state];
  return bubble("agent", ...content, ...(note ? [element("p", { className: "note" }, note)] : []));
}

function show(turn) {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  const shown = document.getElementById(turn.id) ?? log.appendChild(element("div", { id: turn.id, className: "turn" }));
  // A screen reader waits for the whole answer, instead of reading it anew at each piece.
  shown.ariaBusy = String(turn.state === "working");
  const remarks = shown.querySelector("details");
  const [wasOpen, hadFocus] = [remarks?.open, remarks?.contains(document.activeElement)];
  const messages = turn.messages.map((said) =>
    said.html === undefined
      ? bubble("visitor", element("p", { dir: "auto" }, said.text))
      : bubble("agent", prose(said)),
  );
  shown.replaceChildren(...messages, answerOf(turn));
  if (wasOpen) shown.querySelector("details")?.setAttribute("open", "");
  if (hadFocus) shown.querySelector("summary")?.focus();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
  latest = turn;
  showButtons();
}

const isWorking = () => Boolean(reading) && latest?.state === "working";

function showButtons() {
  sendButton.textContent = isWorking() ? "Stop" : "Send";
  sendButton.ariaDisabled = String(Boolean(reading) && !isWorking());
  newButton.hidden = !latest;
}

async function showEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = "", chunk; !(chunk = await reader.read()).done;) {
    const events = (unread + chunk.value).split("\n\n");
    unread = events.pop();
    for (const event of events.filter((event) => event.startsWith("data: "))) {
      const { turn, error } = JSON.parse(event.slice("data: ".length));
      if (error) throw new Refusal(error);
      show(turn);
    }
  }
}

/** A turn goes on without its connection, so a lost one is taken up again. */
async function followToEnd(signal, response) {
  for (let failures = 0; response || latest?.state === "working"; response = undefined) {
    try {
      await showEvents(response ?? (await call(`/${latest.id}`, { signal })));
      if (latest?.state === "working") throw new Error("the stream ended early");
    } catch (error) {
      const isFinal = signal.aborted || (error.status < 500 && error.status !== 429) || latest?.state !== "working";
      if (isFinal || ++failures > MOST_RECONNECTS) throw error;
      await new Promise((resume) => setTimeout(resume, failures * 1000));
      signal.throwIfAborted();
    }
  }
}

async function read(work) {
  const own = (reading = new AbortController());
  problem.textContent = "";
  showButtons();
  await work(own.signal).catch(report);
  if (reading === own) reading = undefined;
  showButtons();
}

async function send(signal) {
  const text = field.value;
  if (!secret) newSecret();
  const response = await call("", { method: "POST", body: JSON.stringify({ text }), signal });
  // A refused message stays in the field, and so does what was typed meanwhile.
  if (field.value.startsWith(text)) field.value = field.value.slice(text.length);
  fitField();
  scroller.scrollTop = scroller.scrollHeight;
  await followToEnd(signal, response);
}

async function restore(signal) {
  (await (await call("", { signal })).json()).turns.forEach(show);
  await followToEnd(signal);
}

function stop() {
  // A conflict means that the turn has just ended by itself.
  call(`/${latest.id}/stop`, { method: "POST" }).catch((error) => error.status === 409 || report(error));
}

function fitField() {
  field.style.height = "auto";
  field.style.height = `${field.scrollHeight + 2}px`;
}

function sendTyped() {
  if (!reading && field.value.trim()) read(send);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (isWorking()) stop();
  else sendTyped();
  field.focus();
});
field.addEventListener("input", fitField);
field.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  sendTyped();
});
newButton.addEventListener("click", () => {
  if (isWorking()) stop();
  reading?.abort();
  reading = latest = undefined;
  newSecret();
  log.replaceChildren();
  problem.textContent = "";
  showButtons();
  field.focus();
});
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && tellPage({ close: true }));
// The page focuses the frame each time that it opens it.
addEventListener("focus", () => document.activeElement === document.body && field.focus());

takeColor(given.get("color") ?? document.documentElement.dataset.color);
document.documentElement.classList.toggle("framed", parent !== window);
field.focus();
if (secret) read(restore);
