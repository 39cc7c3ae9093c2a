-- What Python calls. Each operation is one atomic step and one round trip.

local operations = {}

local function first_score(key) return tonumber(call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or math.huge end
local function is_live(worker, silence_limit)
  return (tonumber(call('ZSCORE', WORKERS, worker)) or 0) > now - silence_limit
end
local function enrol(worker, step)
  call('HSET', META, 'step:' .. worker, step)
  call('HSETNX', META, 'since:' .. worker, now)
  call('ZADD', WORKERS, now, worker)
end

function operations.reset_counters()
  call('HSET', META, 'fetched', meta_number('leased'))
  call('DEL', prefix .. 'counters')
end

function operations.join(worker, silence_limit, longest_delay)
  reap_silent(silence_limit)
  if call('EXISTS', WORKERS) == 0 then
    call('HINCRBY', META, 'run', 1)
    operations.reset_counters()
    call('DEL', ACTIVE)
    for _, name in ipairs(call('HKEYS', HOSTS)) do
      local host = open_host(name)
      heal(host)
      host[DELAY], host[CONCURRENCY], host[TROUBLE] = math.min(host[DELAY], longest_delay), 1, ''
    end
  end
  enrol(worker, 0)
  return meta_number('run')
end

-- Exchanges are numbered. A gap means that a reply was lost or that Redis restarted from older data,
-- and then the worker cannot know which of its links and leases are on record.
function operations.exchange(worker, step, silence_limit, max_tries, plan, report, want, page_limit)
  local lost = tonumber(call('HGET', META, 'step:' .. worker)) ~= step - 1
  call('HSET', META, 'step:' .. worker, step) -- a Redis that refuses writes does so here, before any change
  if lost then
    abandon(worker)
    report = {{}, {}, {}, {}}
  end
  enrol(worker, step)
  reap_silent(silence_limit)
  for _, found in ipairs(report[1]) do admit(found, max_tries) end
  for _, sent in ipairs(report[2]) do mark_sent(worker, unpack(sent)) end
  for _, released in ipairs(report[3]) do release(worker, unpack(released, 1, 4)) end
  for _, outcome in ipairs(report[4]) do finish(worker, unpack(outcome)) end
  local leases = lease(worker, math.min(want, (page_limit or math.huge) - meta_number('fetched')))
  local next_at = math.min(first_score(TURNS), first_score(RETRIES))
  return {leases, lost, meta_number('leased'), meta_number('fetched'), next_at < math.huge and math.max(0, next_at - now),
      call('ZCARD', WORKERS), meta_number('version:' .. plan)}
end

function operations.leave(worker) abandon(worker) end

function operations.lead(worker, silence_limit)
  local leader = call('HGET', META, 'leader')
  if not call('ZSCORE', WORKERS, worker) or (leader and leader ~= worker and is_live(leader, silence_limit)) then
    return false
  end
  call('HSET', META, 'leader', worker)
  return true
end

function operations.step_down(worker)
  if call('HGET', META, 'leader') == worker then call('HDEL', META, 'leader') end
end

function operations.workers(silence_limit)
  local live = {}
  for _, worker in ipairs(call('ZRANGEBYSCORE', WORKERS, now - silence_limit, '+inf')) do
    live[#live + 1] = {worker, meta_number('since:' .. worker), call('HLEN', leases_key(worker))}
  end
  return live
end

function operations.admit(found, max_tries)
  for _, discovery in ipairs(found) do admit(discovery, max_tries) end
end

-- Returns whether shelved URLs remain, for another call.
function operations.activate(seeds)
  local room = 2000
  for _, seed in ipairs(seeds) do
    call('SADD', ACTIVE, seed)
    while room > 0 do
      local id = tonumber(call('LPOP', prefix .. 'shelf:' .. seed))
      if not id then break end
      local row = load_row(id)
      if row then enqueue(id, row) end
      room = room - 1
    end
  end
  for _, name in ipairs(call('ZRANGE', TURNS_OF_DOWN, 0, -1)) do heal(open_host(name)) end
  return room == 0
end

-- Visits the next rows after an id. Returns the id to go on from, or 0 at the end.
local function scan(after, visit)
  local last = math.min(after + 2000, meta_number('last_id'))
  for id = after + 1, last do
    local row = load_row(id)
    if row then visit(id, row) end
  end
  return last < meta_number('last_id') and last or 0
end

function operations.revisit(after, seeds, but)
  seeds = set_of(seeds)
  return scan(after, function(id, row)
    if seeds[row[SEED]] and row[STATUS] > FETCHING and row[REASON] ~= but then
      row[TRIES] = 0
      requeue(id, row)
    end
  end)
end

function operations.entries(after, statuses)
  local wanted, entries = set_of(statuses), {}
  return {scan(after, function(_, row)
    if wanted[STATUS_NAMES[row[STATUS]]] then entries[#entries + 1] = entry_of(row) end
  end), entries}
end

function operations.entry(url)
  local id = id_of(url)
  return id and {entry_of(load_row(id))} or {}
end

function operations.forget(urls)
  for _, url in ipairs(urls) do
    local id, seen_key, field = id_of(url)
    local row = id and load_row(id)
    if row and row[STATUS] ~= FETCHING then
      count_row(row, -1)
      save_row(id, nil)
      call('HDEL', seen_key, field)
    end
  end
end

function operations.unhealthy_hosts()
  local ailing, fields = {}, call('HGETALL', HOSTS)
  for i = 1, #fields, 2 do
    local host = cmsgpack.unpack(fields[i + 1])
    if (host[FAILURES] > 0 or host[RETRY_AT] > now) and has_queue(fields[i]) then
      ailing[#ailing + 1] = {fields[i], host[TROUBLE], host[RETRY_AT]}
    end
  end
  return ailing
end

function operations.write_state(section, notes)
  local version = call('HINCRBY', META, 'version:' .. section, 1)
  for key, value in pairs(notes) do
    call('HSET', prefix .. 'notes:' .. section, key, value)
    call('ZADD', prefix .. 'versions:' .. section, version, key)
  end
end

function operations.read_state(section, since)
  local notes = {}
  for _, key in ipairs(call('ZRANGEBYSCORE', prefix .. 'versions:' .. section, since + 1, '+inf')) do
    notes[#notes + 1] = {key, call('HGET', prefix .. 'notes:' .. section, key)}
  end
  return {notes, meta_number('version:' .. section)}
end

if call('EXISTS', META) == 0 then return redis.error_reply('EMPTIED') end
local result = operations[operation](unpack(args, 1, 8))
save_hosts()
save_tally()
return cmsgpack.pack(result)
