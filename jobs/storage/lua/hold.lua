-- Sets tokens aside for a call, so that calls at once cannot overrun a cap together. Each cap is three
-- arguments: its period, its unit and its limit. Returns 'ok', 'wait', or the position of the cap that is met.
local spent, holds = KEYS[1], KEYS[2]
local hold, seconds = ARGV[1], ARGV[2]
redis.call('ZREMRANGEBYSCORE', holds, '-inf', now)
local held = 0
for _, other in ipairs(redis.call('ZRANGE', holds, 0, -1)) do
  if other ~= hold then held = held + tonumber(string.match(other, '%d+$')) end
end
local crowded = false
for index = 3, #ARGV, 3 do
  local period, unit, limit = ARGV[index], ARGV[index + 1], tonumber(ARGV[index + 2])
  local used = tonumber(redis.call('HGET', spent, period .. '|' .. unit) or 0)
  local tokens = tonumber(redis.call('HGET', spent, period .. '|tokens') or 0)
  if used >= limit then return tostring(index / 3 - 1) end
  -- Held tokens are priced at the period's average; until there is one, calls go singly.
  local unknown = unit ~= 'tokens' and tokens == 0 and held > 0
  crowded = crowded or unknown or used + held * (unit == 'tokens' and 1 or used / math.max(tokens, 1)) >= limit
end
if crowded then return 'wait' end
redis.call('ZADD', holds, now + seconds, hold)
return 'ok'
