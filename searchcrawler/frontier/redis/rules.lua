-- Evaluates the rules of rules.py on a URL's row.

local ROW_FIELDS = {reason = REASON, seed = SEED, depth = DEPTH, found_on = FOUND_ON, hops = HOPS,
    sitemap = SITEMAP, tries = TRIES}

local function is_active(seed) return call('SISMEMBER', ACTIVE_SEEDS, seed) == 1 end

local function field_of(row, name)
  if name == 'status' then return STATUS_NAMES[row[STATUS]] end
  if name == 'request' then return row[REQUEST] or '' end
  if name == 'seed_is_active' then return is_active(row[SEED]) end
  return row[ROW_FIELDS[name]]
end

local function change_row(row, changes)
  for name, value in pairs(changes) do
    if name == 'status' then
      row[STATUS] = STATUS_CODES[value]
    elseif name == 'request' then
      row[REQUEST] = value ~= '' and value or nil
    else
      row[ROW_FIELDS[name]] = value
    end
  end
  return row
end

local OPERATORS = {
  ['='] = function(a, b) return a == b end,
  ['!='] = function(a, b) return a ~= b end,
  ['<'] = function(a, b) return a < b end,
  ['>'] = function(a, b) return a > b end,
}

local function matches(row, conditions)
  for _, condition in ipairs(conditions) do
    if not OPERATORS[condition[2]](field_of(row, condition[1]), condition[3]) then return false end
  end
  return true
end

local function apply_first(rules, id, row)
  for _, rule in ipairs(rules) do
    if matches(row, rule[1]) then
      unqueue(id, row)
      change_row(row, rule[2])
      if row[STATUS] ~= FETCHING then return requeue(id, row) end
      row[AGAIN] = true
      return save_row(id, row)
    end
  end
end
