-- Sets amounts aside under caps, so that what is under way cannot overrun one together. A hold has amounts that are
-- `paid` and not yet counted, and amounts that are `coming`. Each budget is three keys: what it has spent, when its
-- holds lapse, and their amounts with the totals. Returns 'ok', 'wait', or the position of the cap that is met.
-- With 0 seconds it drops the hold. Only a call that names caps can take a hold over from another owner.
local id, seconds, hold, caps = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3]), cjson.decode(ARGV[4])

local function count(budget, held, sign)
  for _, kind in ipairs({'paid', 'coming'}) do
    for unit, amount in pairs(held[kind]) do
      if amount > 0 then redis.call('HINCRBY', KEYS[budget + 2], kind .. '|' .. unit, sign * amount) end
    end
  end
end

local function drop(budget, name)
  redis.call('ZREM', KEYS[budget + 1], name)
  local held = redis.call('HGET', KEYS[budget + 2], name)
  if held then
    redis.call('HDEL', KEYS[budget + 2], name)
    count(budget, cjson.decode(held), -1)
  end
end

local earlier = redis.call('HGET', KEYS[3], id)
if #caps == 0 and earlier and cjson.decode(earlier).owner ~= hold.owner then return 'ok' end

local function number(key, field) return tonumber(redis.call('HGET', key, field) or 0) end

for budget = 1, #KEYS, 3 do
  for _, lapsed in ipairs(redis.call('ZRANGEBYSCORE', KEYS[budget + 1], '-inf', now)) do drop(budget, lapsed) end
  drop(budget, id)
end

local answer = 'ok'
for position, cap in ipairs(caps) do
  local spent, totals = KEYS[3 * cap.budget + 1], KEYS[3 * cap.budget + 3]
  local used = number(spent, cap.period .. '|' .. cap.unit) + number(totals, 'paid|' .. cap.unit)
  used = used + (hold.paid[cap.unit] or 0)
  local others = number(totals, 'coming|' .. cap.unit)
  if used >= cap.limit then
    answer = tostring(position - 1)
    break
  end
  if others > 0 and used + others + cap.needs >= cap.limit then answer = 'wait' end
end

if answer ~= 'ok' then hold.coming = {} end
if seconds > 0 then
  for budget = 1, #KEYS, 3 do
    redis.call('ZADD', KEYS[budget + 1], now + seconds, id)
    redis.call('HSET', KEYS[budget + 2], id, cjson.encode(hold))
    count(budget, hold, 1)
  end
end
return answer
