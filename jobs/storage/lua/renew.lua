-- Renews many leases, and returns the positions of those that are lost. A lease that lapsed but was not taken
-- is still its holder's, so an outage of Redis costs no work.
-- Each lease has two keys, its debate's meta and its queue's duties, and three arguments.
local lost, lapses = {}, now + ARGV[1]
for index = 1, #KEYS / 2 do
  local meta, due = KEYS[2 * index - 1], KEYS[2 * index]
  local member, purpose, token = unpack(ARGV, 3 * index - 1, 3 * index + 1)
  local held = redis.call('HMGET', meta, 'owner:' .. purpose, 'phase')
  if held[1] == token and not (purpose == 'run' and held[2] == 'cancelled') then
    redis.call('HSET', meta, 'until:' .. purpose, lapses)
    redis.call('ZADD', due, 'XX', lapses, member) -- or work in hand would look like work that waits
  else
    table.insert(lost, index - 1)
  end
end
return lost
