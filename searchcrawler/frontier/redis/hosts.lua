-- Each host's queues, one for each depth, and its turn.

local DELAY, CONCURRENCY, BUSY, UNSENT, LAST_SENT, BACKOFF_UNTIL, RETRY_AT, FAILURES, DOWN, TROUBLE =
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10
local HOSTS, TURNS, TURNS_OF_DOWN = prefix .. 'hosts', prefix .. 'turns', prefix .. 'turns-of-down'

local open_hosts = {}
local function open_host(name)
  if not open_hosts[name] then
    local packed = call('HGET', HOSTS, name)
    open_hosts[name] = packed and cmsgpack.unpack(packed) or {0, 1, 0, 0, 0, 0, 0, 0, false, ''}
  end
  return open_hosts[name]
end

local function has_queue(name) return call('EXISTS', prefix .. 'depths:' .. name) == 1 end

local function save_hosts()
  for name, host in pairs(open_hosts) do
    call('HSET', HOSTS, name, cmsgpack.pack(host))
    local turns = host[DOWN] and TURNS_OF_DOWN or TURNS
    call('ZREM', host[DOWN] and TURNS or TURNS_OF_DOWN, name)
    if host[BUSY] < host[CONCURRENCY] and (host[DELAY] == 0 or host[UNSENT] == 0) and has_queue(name) then
      call('ZADD', turns, math.max(host[LAST_SENT] + host[DELAY], host[BACKOFF_UNTIL], host[RETRY_AT]), name)
    else
      call('ZREM', turns, name)
    end
  end
  open_hosts = {}
end

local function queue_key(name, depth) return prefix .. 'queue:' .. name .. ':' .. depth end

-- An id may stand in a queue twice, or after it was forgotten: the row has the last word.
local function enqueue(id, row, push)
  local name, depth = host_of(row[URL]), string.format('%d', row[DEPTH])
  if call(push or 'RPUSH', queue_key(name, depth), string.format('%d', id)) == 1 then
    call('ZADD', prefix .. 'depths:' .. name, depth, depth)
    open_host(name)
  end
end

local function dequeue(name)
  local depths = prefix .. 'depths:' .. name
  local depth = call('ZRANGE', depths, 0, 0)[1]
  local queue = queue_key(name, depth)
  local id = call('LPOP', queue)
  if call('EXISTS', queue) == 0 then call('ZREM', depths, depth) end
  return tonumber(id)
end

local function requeue(id, row, push)
  row[AGAIN] = false
  set_status(id, row, QUEUED, '', '')
  enqueue(id, row, push)
end

local function heal(host)
  host[FAILURES], host[DOWN], host[BACKOFF_UNTIL] = 0, false, 0
end
