-- Takes a lease. Returns how often the duty has been marked, or -1 if it cannot be had.
local meta, due = KEYS[1], KEYS[2]
local member, purpose, token, seconds = unpack(ARGV)
if redis.call('EXISTS', meta) == 0 then
  redis.call('ZREM', due, member)
  return -1
end
local held = redis.call('HMGET', meta, 'owner:' .. purpose, 'until:' .. purpose, 'marks:' .. purpose)
if held[1] and held[1] ~= token and tonumber(held[2]) > now then return -1 end
redis.call('HSET', meta, 'owner:' .. purpose, token, 'until:' .. purpose, now + seconds)
redis.call('ZADD', due, now + seconds, member)
return tonumber(held[3] or 0)
