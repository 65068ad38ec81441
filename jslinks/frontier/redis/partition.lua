-- One partition of a shared crawl. Redis runs each call whole, so workers need no locks.
-- ARGV: the operation, the rules, then the operation's own arguments. Times are Redis's, in milliseconds.

local pages = KEYS[1]    -- hash: URL key -> page, packed as in `save`
local queue = KEYS[2]    -- sorted set, by its members' text: host, depth, arrival, URL key
local hosts = KEYS[3]    -- hash: host -> its downloads and pace
local turns = KEYS[4]    -- sorted set: hosts with work and a free slot, by when they may start
local leases = KEYS[5]   -- sorted set: URL keys, by when their leases lapse
local slots = KEYS[6]    -- hash: URL key -> host, while it downloads
local lowered = KEYS[7]  -- sorted set, by depth: finished pages with a new depth to pass on
local items = KEYS[8]    -- stream of records
local tally = KEYS[9]    -- hash of counters
local sent = KEYS[10]    -- hash, on a cluster: URL key -> a task that a page here queued in another partition

local max_depth, concurrency, delay = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local FIRST = 5
local WAITING, LEASED, DONE = 0, 1, 2
local NEVER, LOST = -1, -2
local ARRIVALS_OF_A_RANK = 2 ^ 40

local clock = redis.call("TIME")
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function count(name, change)
  return redis.call("HINCRBY", tally, name, change)
end

local function load(key)
  local packed = redis.call("HGET", pages, key)
  if not packed then return nil end
  local page, rest = {key = key}, nil
  page.state, page.depth, rest = struct.unpack(">BI4", packed)
  if page.state == DONE then
    page.worker, page.edges = packed:sub(rest, rest + 3), packed:sub(rest + 4)
  else
    page.deaths, page.arrival, page.host, rest = struct.unpack(">BI6s", packed, rest)
    page.task = packed:sub(rest)
  end
  return page
end

local function save(page)
  local rest = page.state == DONE and page.worker .. page.edges
    or struct.pack(">BI6s", page.deaths, page.arrival, page.host) .. page.task
  redis.call("HSET", pages, page.key, struct.pack(">BI4", page.state, page.depth) .. rest)
end

-- Hosts

local function load_host(name)
  local packed = redis.call("HGET", hosts, name) or struct.pack(">I4I4ddd", 0, 0, 0, 0, 0)
  local host = {name = name}
  host.downloads, host.concurrency, host.delay, host.started, host.paused_until = struct.unpack(">I4I4ddd", packed)
  return host
end

local function has_slot(host)
  return host.downloads < (host.concurrency > 0 and host.concurrency or concurrency)
end

local function due(host)
  return math.max(host.paused_until, host.started + math.max(host.delay, delay))
end

local function next_entry(name, deepest)
  local low, high = "[" .. name .. "\0", "(" .. name .. "\1"
  if deepest then return redis.call("ZREVRANGEBYLEX", queue, high, low, "LIMIT", 0, 1)[1] end
  return redis.call("ZRANGEBYLEX", queue, low, high, "LIMIT", 0, 1)[1]
end

local function schedule(host)
  if has_slot(host) and next_entry(host.name) then
    redis.call("ZADD", turns, due(host), host.name)
  else
    redis.call("ZREM", turns, host.name)
  end
end

local function save_host(host)
  redis.call("HSET", hosts, host.name,
    struct.pack(">I4I4ddd", host.downloads, host.concurrency, host.delay, host.started, host.paused_until))
  schedule(host)
end

local function start_download(key, host)
  redis.call("HSET", slots, key, host.name)
  host.downloads, host.started = host.downloads + 1, now
  save_host(host)
end

local function free_slot(key)
  local name = redis.call("HGET", slots, key)
  if name then
    redis.call("HDEL", slots, key)
    local host = load_host(name)
    host.downloads = host.downloads - 1
    save_host(host)
  end
end

-- The queue. A page past the depth limit is kept, but only counted.

local woken = {}

local function is_probe(task)
  return string.find(task, '"probe": ', 1, true)
end

local function rank(task)
  return tonumber(string.match(task, '"rank": "(%d%d?)"')) or 0
end

local function entry(page)
  return struct.pack(">sI4I6", page.host, page.depth, page.arrival) .. page.key
end

local function enqueue(page)
  page.state = WAITING
  save(page)
  if page.depth > max_depth then return count("too_deep", 1) end
  redis.call("ZADD", queue, 0, entry(page))
  woken[page.host] = true
end

local function dequeue(page)
  if page.depth > max_depth then return count("too_deep", -1) end
  redis.call("ZREM", queue, entry(page))
  woken[page.host] = true
end

local function schedule_woken()
  for name in pairs(woken) do schedule(load_host(name)) end
  woken = {}
end

local function end_lease(key)
  free_slot(key)
  return redis.call("ZREM", leases, key) == 1
end

local function give_back(key, deaths)
  if end_lease(key) then
    local page = load(key)
    page.deaths = math.min(page.deaths + deaths, 255)
    enqueue(page)
  end
end

local function lower(page, depth)
  if depth >= page.depth then return end
  count("changes", 1)
  if page.state == WAITING then dequeue(page) end
  page.depth = depth
  if page.state == WAITING then return enqueue(page) end
  save(page)
  if page.state == DONE and #page.edges > 0 then redis.call("ZADD", lowered, depth, page.key) end
end

local operations = {free_slot = free_slot}

-- Counts each worker's calls, by which it can tell that the node has lost some of them.
function operations.add(worker)
  for i = FIRST + 1, #ARGV, 4 do
    local key, depth = ARGV[i], tonumber(ARGV[i + 1])
    local page = load(key)
    if page then
      lower(page, depth)
    else
      local task = ARGV[i + 3]
      local arrival = rank(task) * ARRIVALS_OF_A_RANK + count("changes", 1)
      -- A page waits for a probe, so that goes before the start URLs.
      if depth == 0 and is_probe(task) then arrival = 0 end
      enqueue({key = key, depth = depth, host = ARGV[i + 2], task = task, deaths = 0, arrival = arrival})
    end
  end
  return count("adds " .. worker, 1)
end

function operations.unknown()
  local flags = {}
  for i = FIRST, #ARGV do flags[#flags + 1] = 1 - redis.call("HEXISTS", pages, ARGV[i]) end
  return flags
end

function operations.next_task()
  local key = redis.call("ZRANGE", leases, 0, 0)[1] or redis.call("ZRANGE", queue, 0, 0)[1]
  local page = key and load(key:sub(-8))
  return page and {page.task, page.depth} or {}
end

function operations.waiting_hosts(most)
  return redis.call("ZRANGE", turns, 0, most - 1)
end

function operations.note_sent()
  for i = FIRST, #ARGV, 2 do redis.call("HSETNX", sent, ARGV[i], ARGV[i + 1]) end
end

function operations.lower()
  for i = FIRST, #ARGV, 2 do
    local page = load(ARGV[i])
    if page then lower(page, tonumber(ARGV[i + 1])) end
  end
end

function operations.read_lowered(wanted)
  local found = {}
  for i, key in ipairs(redis.call("ZRANGE", lowered, 0, wanted - 1)) do
    local page = load(key)
    found[i] = {key, page.depth, page.edges}
  end
  return found
end

function operations.passed_on()
  for i = FIRST, #ARGV, 2 do
    if load(ARGV[i]).depth == tonumber(ARGV[i + 1]) then redis.call("ZREM", lowered, ARGV[i]) end
  end
end

function operations.lease(wanted, duration, order, may_reclaim)
  if may_reclaim == "1" then
    for _, key in ipairs(redis.call("ZRANGEBYSCORE", leases, "-inf", now, "LIMIT", 0, 100)) do
      give_back(key, 1)
    end
    schedule_woken()
  end
  local granted, wait = {}, 0
  while #granted < tonumber(wanted) do
    local turn = redis.call("ZRANGE", turns, 0, 0, "WITHSCORES")
    if not turn[1] or tonumber(turn[2]) > now then
      wait = turn[1] and math.ceil(turn[2] - now) or NEVER
      break
    end
    local member = next_entry(turn[1], order == "dfs")
    local page = load(member:sub(-8))
    redis.call("ZREM", queue, member)
    redis.call("ZADD", leases, now + duration, page.key)
    page.state = LEASED
    save(page)
    start_download(page.key, load_host(page.host))
    granted[#granted + 1] = {page.task, page.depth, page.deaths}
  end
  return {granted, wait, redis.call("ZCARD", lowered)}
end

function operations.take_slot(key)
  free_slot(key)
  local page = load(key)
  if not page or page.state ~= LEASED then return 0 end
  local host = load_host(page.host)
  if not has_slot(host) then return NEVER end
  if due(host) > now then return math.ceil(due(host) - now) end
  start_download(key, host)
  return 0
end

-- The first worker to finish a page wins, whether or not its lease has lapsed.
function operations.finish(key, depth, worker, edges, data, failed, adds)
  if count("adds " .. worker, 0) < tonumber(adds) then return LOST end
  depth = tonumber(depth)
  local page = load(key) or {key = key, depth = depth}
  if page.state == DONE then return page.worker == worker and page.depth or NEVER end
  if #data > 0 then redis.call("XADD", items, "*", "page", key, "data", data) end
  if page.state == WAITING then dequeue(page) end
  end_lease(key)
  page.state, page.worker, page.edges = DONE, worker, edges
  save(page)
  if page.depth < depth and #edges > 0 then redis.call("ZADD", lowered, page.depth, key) end
  count("changes", 1)
  if not is_probe(page.task or "") then
    count("done", 1)
    count("failed", failed)
  end
  return page.depth
end

function operations.release(key)
  give_back(key, 0)
end

function operations.store(data)
  redis.call("XADD", items, "*", "page", "", "data", data)
end

function operations.renew(duration)
  for i = FIRST + 1, #ARGV do redis.call("ZADD", leases, "XX", now + duration, ARGV[i]) end
end

function operations.pace(name, new_delay, new_concurrency)
  local host = load_host(name)
  host.delay, host.concurrency = tonumber(new_delay), tonumber(new_concurrency)
  save_host(host)
end

function operations.pause(name, duration)
  local host = load_host(name)
  host.paused_until = math.max(host.paused_until, now + duration)
  save_host(host)
end

function operations.counts()
  local counts = {redis.call("ZCARD", queue), redis.call("ZCARD", leases), redis.call("ZCARD", lowered)}
  for _, value in ipairs(redis.call("HMGET", tally, "done", "failed", "too_deep", "changes")) do
    counts[#counts + 1] = tonumber(value) or 0
  end
  counts[#counts + 1] = redis.call("HLEN", sent)
  return counts
end

function operations.read_items(start, wanted)
  local found = {}
  for i, item in ipairs(redis.call("XRANGE", items, start, "+", "COUNT", wanted)) do
    local page = load(item[2][2])
    found[i] = {item[1], item[2][4], page and page.depth or NEVER}
  end
  return found
end

function operations.delete_items()
  redis.call("XDEL", items, unpack(ARGV, FIRST))
end

local result = operations[ARGV[1]](unpack(ARGV, FIRST, math.min(#ARGV, FIRST + 6)))
schedule_woken()
return result
