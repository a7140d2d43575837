-- Books one slot under several rates at once (the generic cell rate algorithm), unless it lies more than
-- ARGV[1] seconds ahead. Returns how long the caller must wait.
local wait, free = 0, {}
for index, key in ipairs(KEYS) do
  local interval, burst = ARGV[2 * index], ARGV[2 * index + 1]
  free[index] = math.max(tonumber(redis.call('GET', key) or 0), now)
  wait = math.max(wait, free[index] - interval * (burst - 1) - now)
end
if wait <= tonumber(ARGV[1]) then
  for index, key in ipairs(KEYS) do
    local booked = free[index] + ARGV[2 * index]
    if booked > now then redis.call('SET', key, booked, 'EX', math.ceil(booked - now) + 1) end
  end
end
return tostring(wait)
