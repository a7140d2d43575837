-- Makes the duties that fall due between ARGV[1] and ARGV[2] due in ARGV[3] seconds, and has their leases lapse by then.
local soon = now + ARGV[3]
for _, due in ipairs(KEYS) do
  for _, member in ipairs(redis.call('ZRANGEBYSCORE', due, ARGV[1], ARGV[2])) do
    local workspace, debate, purpose = string.match(member, '(.*)|(.*)|(.*)')
    local meta = 'moot:' .. workspace .. ':debate:' .. debate .. ':meta'
    if tonumber(redis.call('HGET', meta, 'until:' .. purpose) or 0) > soon then
      redis.call('HSET', meta, 'until:' .. purpose, soon)
    end
    redis.call('ZADD', due, 'LT', soon, member)
  end
end
