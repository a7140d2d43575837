-- Ends a lease, and clears the duty or sets when it is next due. If the duty was marked again meanwhile, the
-- lease is kept and the new count of marks is returned. Otherwise -1.
local meta, due = KEYS[1], KEYS[2]
local member, purpose, token, marks, next_at = unpack(ARGV)
local held = redis.call('HMGET', meta, 'owner:' .. purpose, 'marks:' .. purpose)
if held[1] ~= token then return -1 end
if marks ~= '' and tonumber(held[2] or 0) ~= tonumber(marks) then return tonumber(held[2]) end
redis.call('HDEL', meta, 'owner:' .. purpose, 'until:' .. purpose)
if next_at == '' then redis.call('ZREM', due, member) else redis.call('ZADD', due, next_at, member) end
return -1
