-- Makes wrk send one kind of request and check every reply. wrk.py sets the environment.

local load, key = os.getenv("LOAD"), os.getenv("KEY")
local chunks = tonumber(os.getenv("CHUNKS"))
local most = tonumber(os.getenv("MOST"))
-- A file of task ids, one to a line: `get` picks from it at random, and `fill` adds to it.
local ids_file = os.getenv("IDS")

local thread
function setup(only_thread) thread = only_thread end

-- Globals, because done() reads them out of the thread.
good, bad, first_bad = 0, 0, "none"

local function has(body, text) return body:find(text, 1, true) ~= nil end

local function count(body, text)
  local n, at = 0, 1
  while true do
    local _, last = body:find(text, at, true)
    if not last then return n end
    n, at = n + 1, last + 1
  end
end

local function completed(status, body)
  return status == 200 and has(body, '"result"') and has(body, '"TASK_STATE_COMPLETED"') and not has(body, '"error"')
end

local whole_answer = ("The answer is here. "):rep(20):sub(1, -2)
local function answered(status, body) return completed(status, body) and has(body, whole_answer) end

local function call(method, params, accept)
  local headers = {
    ["Content-Type"] = "application/json",
    ["Accept"] = accept or "application/json",
    ["A2A-Version"] = "1.0",
    ["X-Embed-Key"] = key,
  }
  return wrk.format("POST", nil, headers, '{"jsonrpc":"2.0","id":1,"method":"' .. method .. '","params":' .. params .. "}")
end

local function always(request)
  return function() return request end
end

local function messages(method, accept)
  local head = '{"message":{"messageId":"' .. os.getenv("NONCE") .. "-"
  local tail = '","role":"ROLE_USER","parts":[{"text":"' .. os.getenv("TEXT") .. '"}]}}'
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
    return answered(status, body) and ids:write(body:match('"taskId":"(.-)"'), "\n")
  end
end

function loads.stream()
  return messages("SendStreamingMessage", "text/event-stream"), function(status, body)
    return completed(status, body) and has(body, '"task"') and count(body, '"artifactUpdate"') == chunks
  end
end

function loads.get()
  -- One string of equal lines: a million separate ones would keep the collector busy.
  local ids = assert(io.open(ids_file)):read("*a")
  local width = ids:find("\n", 1, true)
  local function get()
    local start = math.random(0, #ids / width - 1) * width
    return call("GetTask", '{"id":"' .. ids:sub(start + 1, start + width - 1) .. '"}')
  end
  return #ids == width and always(get()) or get, answered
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
  math.randomseed(tonumber(os.getenv("NONCE"):sub(1, 8), 16))
  next_request, is_right = loads[load]()
end

function request() return next_request() end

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
