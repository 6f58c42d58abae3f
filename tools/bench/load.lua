-- Makes wrk send one kind of request and check every reply. wrk.py sets the environment.

local load, key = os.getenv("LOAD"), os.getenv("KEY")
local nonce, text = os.getenv("NONCE"), os.getenv("TEXT")
local most, pause_ms = tonumber(os.getenv("MOST")), tonumber(os.getenv("PAUSE_MS"))
-- A file of ids, one to a line: `get` picks tasks from it at random, `fill` adds to it, and `visit` reads agents.
local ids_file = os.getenv("IDS")

local thread
function setup(only_thread) thread = only_thread end

-- Globals, because done() reads them out of the thread.
good, bad, first_bad = 0, 0, "none"

local function has(body, part) return body:find(part, 1, true) ~= nil end

local function count(body, part)
  local n, at = 0, 1
  while true do
    local _, last = body:find(part, at, true)
    if not last then return n end
    n, at = n + 1, last + 1
  end
end

local function completed(status, body)
  return status == 200 and has(body, '"result"') and has(body, '"TASK_STATE_COMPLETED"') and not has(body, '"error"')
end

local sentence, pieces = "The answer is here.", 20
local whole_answer = (sentence .. " "):rep(pieces):sub(1, -2)
local function answered(status, body) return completed(status, body) and has(body, whole_answer) end

local function post(headers, body, path)
  headers["Content-Type"] = "application/json"
  return wrk.format("POST", path, headers, body)
end

local function envelope(method, params)
  return '{"jsonrpc":"2.0","id":1,"method":"' .. method .. '","params":' .. params .. "}"
end

-- LiteLLM's keys begin with sk-, and it has a header of its own for them.
local litellm_key = key:find("^sk%-") and key or nil

local function call(method, params, accept)
  local headers = {
    ["Accept"] = accept or "application/json",
    ["A2A-Version"] = "1.0",
    ["X-Embed-Key"] = key,
    ["X-LiteLLM-API-Key"] = litellm_key,
  }
  return post(headers, envelope(method, params))
end

local function always(request)
  return function() return request end
end

local function messages(method, accept)
  local head = '{"message":{"messageId":"' .. nonce .. "-"
  local tail = '","role":"ROLE_USER","parts":[{"text":"' .. text .. '"}]}}'
  local n = 0
  return function()
    n = n + 1
    return call(method, head .. n .. tail, accept)
  end
end

-- A link or key of the right shape whose public half was never issued, and is new each time.
local function made_up(credential)
  local head, public, secret = credential:match("^(.*%.)([^.]+)(%.[^.]+)$")
  return head .. ("%08d"):format(math.random(0, 99999999)) .. public:sub(9) .. secret
end

-- Each gives a function that makes the next request, and one that says whether a reply is right.
local loads = {}

function loads.card()
  return always(wrk.format("GET", nil, { ["A2A-Version"] = "1.0" })),
    function(status, body) return status == 200 and has(body, '"skills"') end
end

function loads.send() return messages("SendMessage"), answered end

function loads.fill()
  local ids = assert(io.open(ids_file, "a"))
  ids:setvbuf("line")
  return messages("SendMessage"), function(status, body)
    return answered(status, body) and ids:write(body:match('"id":"(.-)"'), "\n")
  end
end

function loads.stream()
  return messages("SendStreamingMessage", "text/event-stream"), function(status, body)
    -- Doorplate may close an answer with an empty chunk.
    return completed(status, body) and has(body, '"task"') and count(body, '"artifactUpdate"') >= pieces
      and count(body, sentence) == pieces
  end
end

local function completion(stream)
  local body = '{"model":"mock","stream":' .. stream .. ',"messages":[{"role":"user","content":"' .. text .. '"}]}'
  return always(post({ ["Authorization"] = "Bearer " .. key }, body))
end

function loads.completion()
  return completion("false"),
    function(status, body) return status == 200 and has(body, whole_answer) and has(body, '"stop"') end
end

loads["completion stream"] = function()
  return completion("true"), function(status, body)
    return status == 200 and count(body, sentence) == pieces and has(body, '"stop"') and has(body, "[DONE]")
  end
end

local function ask(more_meta)
  local revision = "2026-07-28"
  local headers = {
    ["Accept"] = "application/json, text/event-stream",
    ["Authorization"] = "Bearer " .. key,
    ["MCP-Protocol-Version"] = revision,
    ["Mcp-Method"] = "tools/call",
    ["Mcp-Name"] = "ask",
  }
  local meta = '"io.modelcontextprotocol/protocolVersion":"' .. revision
    .. '","io.modelcontextprotocol/clientCapabilities":{}' .. more_meta
  local params = '{"name":"ask","arguments":{"message":"' .. text .. '"},"_meta":{' .. meta .. "}}"
  return always(post(headers, envelope("tools/call", params))), function(status, body)
    return status == 200 and has(body, '"state":"completed"') and has(body, '"answer":"' .. whole_answer)
  end
end

function loads.ask() return ask("") end

loads["ask with progress"] = function() return ask(',"progressToken":1') end

-- Each message is a new visitor's. One address may have only three tasks at once, so they take turns among many.
function loads.visit()
  local visits_per_agent, agents, n = tonumber(os.getenv("VISITS_PER_AGENT")), {}, 0
  for agent in io.lines(ids_file) do agents[#agents + 1] = agent end
  local function visit()
    local agent = agents[math.floor(n / visits_per_agent) % #agents + 1]
    n = n + 1
    local headers = {
      ["Authorization"] = ("Bearer %s%016d"):format(nonce, n),
      ["X-Forwarded-For"] = "192.0.2." .. n % 250 + 1,
    }
    return post(headers, '{"text":"' .. text .. '"}', "/website/agents/" .. agent .. "/turns")
  end
  return visit, function(status, body)
    return status == 200 and has(body, '"state":"completed"') and has(body, whole_answer)
  end
end

function loads.get()
  -- One string of equal lines: a million separate ones would keep the collector busy.
  local ids = assert(io.open(ids_file)):read("*a")
  local width = ids:find("\n", 1, true)
  return function()
    local start = math.random(0, #ids / width - 1) * width
    return call("GetTask", '{"id":"' .. ids:sub(start + 1, start + width - 1) .. '"}')
  end, answered
end

function loads.list()
  return always(call("ListTasks", "{}")),
    function(status, body) return completed(status, body) and count(body, '"TASK_STATE_COMPLETED"') == 50 end
end

loads["bad keys"] = function()
  local real = key
  return function()
    key = made_up(real)
    return call("GetTask", '{"id":"none"}')
  end, function(status) return status == 401 or status == 429 end
end

loads["bad links"] = function()
  return function() return wrk.format("GET", made_up(wrk.path)) end,
    function(status) return status == 404 or status == 429 end
end

local next_request, is_right

function init()
  math.randomseed(tonumber(nonce:sub(1, 8), 16))
  next_request, is_right = loads[load]()
end

function request() return next_request() end

if pause_ms > 0 then
  -- At random, so that the connections do not fall into step.
  function delay() return math.floor(math.random() * 2 * pause_ms + 0.5) end
end

function response(status, _, body)
  body = body or ""
  if is_right(status, body) then
    good = good + 1
  else
    if bad == 0 then first_bad = status .. " " .. body:sub(-300):gsub("%s+", " ") end
    bad = bad + 1
  end
  if good + bad == most then wrk.thread:stop() end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = thread:get("bad") + errors.connect + errors.read + errors.write + errors.timeout
  print(("RESULT %d %d %d %d %d %s"):format(
    thread:get("good"), failed, summary.duration, latency:percentile(50), latency:percentile(99), thread:get("first_bad")))
end
