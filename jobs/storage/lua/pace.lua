-- Books one slot under several rates at once (the generic cell rate algorithm), unless it lies more than
-- ARGV[1] seconds ahead. Returns how long the caller must wait. A rate's key holds when it is free and when that was
-- written, so that no wait grows if the clock steps back. ARGV[2] is a pause, which takes the place of a booking.
local within, pause = tonumber(ARGV[1]), tonumber(ARGV[2])
local wait, free, stepped_back = 0, {}, false
for index, key in ipairs(KEYS) do
  local interval, burst = ARGV[2 * index + 1], ARGV[2 * index + 2]
  local booked, written = string.match(redis.call('GET', key) or '0', '(%S+) ?(%S*)')
  local step = math.max((tonumber(written) or 0) - now, 0)
  stepped_back = stepped_back or step > 1
  free[index] = math.max(booked - step, now + (pause and pause + interval * (burst - 1) or 0))
  wait = math.max(wait, free[index] - interval * (burst - 1) - now)
end
if wait <= within or pause or stepped_back then
  for index, key in ipairs(KEYS) do
    local booked = free[index] + (wait <= within and ARGV[2 * index + 1] or 0)
    redis.call('SET', key, string.format('%.6f %.6f', booked, now), 'EX', math.ceil(booked - now) + 1)
  end
end
return tostring(wait)
