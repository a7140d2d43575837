-- Renews many leases, and returns the positions of those that are lost. A lease that lapsed but was not taken
-- is still its holder's, so an outage of Redis costs no work.
local lost = {}
for index, meta in ipairs(KEYS) do
  local purpose, token = ARGV[2 * index], ARGV[2 * index + 1]
  local held = redis.call('HMGET', meta, 'owner:' .. purpose, 'phase')
  if held[1] == token and not (purpose == 'run' and held[2] == 'cancelled') then
    redis.call('HSET', meta, 'until:' .. purpose, now + ARGV[1])
  else
    table.insert(lost, index - 1)
  end
end
return lost
