-- The steps of an exchange. Records arrive as arrays, in the order of records.py.

local ACTIVE, RETRIES, WORKERS = prefix .. 'active-seeds', prefix .. 'retries', prefix .. 'workers'
local function leases_key(worker) return prefix .. 'leases:' .. worker end
local function is_active(seed) return call('SISMEMBER', ACTIVE, seed) == 1 end

local function set_of(list)
  local set = {}
  for _, member in ipairs(list) do set[member] = true end
  return set
end

local function admit(found, max_tries)
  local urls, seed, depth, found_on, hops, sitemap, depth_matters, reopen, refusal, request = unpack(found)
  if request == '' then request = nil end
  reopen = set_of(reopen)
  local last_id = meta_number('last_id')
  for _, url in ipairs(urls) do
    local id, seen_key, field = id_of(url)
    if not id then
      last_id = last_id + 1
      local row = {url, refusal == '' and QUEUED or SKIPPED, refusal, '', seed, depth, found_on, hops,
          sitemap, 0, false, false, second, 0, request}
      call('HSET', seen_key, field, string.format('%d', last_id))
      call('RPUSH', (row_place(last_id)), cmsgpack.pack(row))
      count_row(row, 1)
      if refusal == '' then enqueue(last_id, row) end
      grow_seen(last_id)
    elseif refusal == '' then
      local row = load_row(id)
      local is_sitemap_now = sitemap and not row[SITEMAP] and row[DEPTH] > 0
          and row[STATUS] ~= INDEXED and row[STATUS] ~= REDIRECT
      local taken_over = is_sitemap_now or (row[SEED] ~= seed and not is_active(row[SEED]))
          or (depth_matters and depth < row[DEPTH])
          or (row[REQUEST] ~= request and (row[FOUND_ON] == found_on or depth == 0))
      if taken_over then
        row[SITEMAP] = row[SITEMAP] or is_sitemap_now
        row[SEED], row[DEPTH], row[FOUND_ON], row[HOPS], row[TRIES] = seed, depth, found_on, hops, 0
        row[REQUEST] = request
      end
      if row[STATUS] == FETCHING then
        row[AGAIN] = row[AGAIN] or taken_over
        save_row(id, row)
      elseif taken_over or (reopen[row[REASON]] and row[TRIES] < max_tries) then
        requeue(id, row)
      end
    end
  end
  call('HSET', META, 'last_id', last_id)
end

-- A lease is stored as its stage and its host: '2' unsent, '1' sent, '0' released.
-- Returns the host, unless the lease is another's or was released before.
local function advance(worker, id, stage)
  local held = call('HGET', leases_key(worker), id)
  local from = held and tonumber(string.sub(held, 1, 1)) or 0
  if from == 0 then return nil end
  local name = string.sub(held, 2)
  local host = open_host(name)
  if from == 2 then host[UNSENT] = host[UNSENT] - 1 end
  if stage == 0 then host[BUSY] = host[BUSY] - 1 end
  call('HSET', leases_key(worker), id, stage .. name)
  return host, from
end

local function mark_sent(worker, id, ago)
  local host = advance(worker, id, 1)
  if host then host[LAST_SENT] = math.max(host[LAST_SENT], now - ago) end
end

local function release(worker, id, delay, concurrency, health)
  local host = advance(worker, id, 0)
  if not host then return end
  host[DELAY], host[CONCURRENCY] = delay or host[DELAY], concurrency or host[CONCURRENCY]
  if health then
    local consecutive_failures, backoff, retry_after, down, trouble = unpack(health)
    host[FAILURES], host[DOWN], host[TROUBLE] = consecutive_failures, down, trouble
    if backoff > 0 then host[BACKOFF_UNTIL] = math.max(host[BACKOFF_UNTIL], now + backoff) end
    if retry_after > 0 then host[RETRY_AT] = math.max(host[RETRY_AT], now + retry_after) end
  end
end

local function finish(worker, id, status, reason, detail, tries, retry_in, counter, fetched)
  advance(worker, id, 0)
  if call('HDEL', leases_key(worker), id) == 0 then return end
  call('HINCRBY', META, 'leased', -1)
  if not fetched then call('HINCRBY', META, 'fetched', -1) end
  if counter ~= '' then call('HINCRBY', prefix .. 'counters', counter, 1) end
  local row = load_row(id)
  row[TRIES], row[VISITED] = tries, row[VISITED] or status ~= 'queued'
  if row[AGAIN] then return requeue(id, row) end
  set_status(id, row, STATUS_CODES[status], reason, detail)
  if status ~= 'queued' then return end
  if retry_in > 0 then call('ZADD', RETRIES, now + retry_in, id) else enqueue(id, row, 'LPUSH') end
end

-- Forget a worker and take its leases back. Their requests may have left a moment ago.
local function abandon(worker)
  for _, id in ipairs(call('HKEYS', leases_key(worker))) do
    local host, stage = advance(worker, id, 0)
    if stage == 2 then host[LAST_SENT] = now end
    finish(worker, tonumber(id), 'queued', '', '', load_row(tonumber(id))[TRIES], 0, '', false)
  end
  call('ZREM', WORKERS, worker)
  call('HDEL', META, 'since:' .. worker, 'step:' .. worker)
  if call('HGET', META, 'leader') == worker then call('HDEL', META, 'leader') end
end

local function reap_silent(silence_limit)
  for _, worker in ipairs(call('ZRANGEBYSCORE', WORKERS, '-inf', now - silence_limit)) do abandon(worker) end
end

local function due(key, count) return call('ZRANGEBYSCORE', key, '-inf', now, 'LIMIT', 0, count) end

local function lease(worker, want)
  for _, id in ipairs(due(RETRIES, 1000)) do
    call('ZREM', RETRIES, id)
    local row = load_row(tonumber(id))
    if row then enqueue(tonumber(id), row, 'LPUSH') end
  end
  local leases = {}
  for _ = 1, want + 1000 do -- bounded, as Redis serves nobody else meanwhile
    if #leases >= want then break end
    save_hosts()
    local name = due(TURNS_OF_DOWN, 1)[1] or due(TURNS, 1)[1]
    if not name then break end
    local host, id = open_host(name), dequeue(name)
    local row = load_row(id)
    if row and row[STATUS] == QUEUED and is_active(row[SEED]) then
      set_status(id, row, FETCHING, row[REASON], row[DETAIL])
      host[BUSY], host[UNSENT] = host[BUSY] + 1, host[UNSENT] + 1
      call('HSET', leases_key(worker), id, '2' .. name)
      leases[#leases + 1] = {id, row[URL], row[SEED], row[DEPTH], row[HOPS], row[SITEMAP], row[TRIES],
          row[VISITED], host[FAILURES], row[REQUEST] or ''}
    elseif row and row[STATUS] == QUEUED then
      call('RPUSH', prefix .. 'shelf:' .. row[SEED], id)
    end
  end
  save_hosts()
  call('HINCRBY', META, 'leased', #leases)
  call('HINCRBY', META, 'fetched', #leases)
  return leases
end
