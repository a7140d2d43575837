-- Takes the debate `leaving`, if any, out of a line, and with it those at the front that no longer exist.
-- Makes the runs of the debates that reach the front due, and returns their ids.
local line, due = KEYS[1], KEYS[2]
local workspace, leaving, front = ARGV[1], ARGV[2], tonumber(ARGV[3])
local prefix = 'moot:' .. workspace .. ':debate:'
local freed = 0
if leaving ~= '' then
  redis.call('ZREM', line, leaving)
  freed = 1
end
if redis.call('ZCARD', line) < front then return {} end -- nobody was waiting

local place = 0
while place < front do
  local debate = redis.call('ZRANGE', line, place, place)[1]
  if not debate then break end
  if redis.call('EXISTS', prefix .. debate .. ':log') == 1 then
    place = place + 1
  else
    redis.call('ZREM', line, debate)
    redis.call('DEL', prefix .. debate .. ':meta')
    freed = freed + 1
  end
end

local moved_up = redis.call('ZRANGE', line, math.max(front - freed, 0), front - 1)
for _, debate in ipairs(moved_up) do
  redis.call('ZADD', due, 'LT', 0, workspace .. '|' .. debate .. '|run')
  redis.call('HINCRBY', prefix .. debate .. ':meta', 'marks:run', 1)
end
return moved_up
