-- Appends one event if the lease, the phase and the length allow it, with all that follows from it.
-- Returns what happened, then the journal from index `from` on.
local log, meta, seen = KEYS[1], KEYS[2], KEYS[3]
local event, key, during, next_phase, purpose, token, length, from, effects = unpack(ARGV)
local phase = redis.call('HGET', meta, 'phase') or 'new'
local outcome = 'appended'

if token ~= '' and redis.call('HGET', meta, 'owner:' .. purpose) ~= token then
  outcome = 'lease_lost'
elseif redis.call('SISMEMBER', seen, key) == 1 then
  outcome = 'repeated'
elseif not string.find(during, ',' .. phase .. ',', 1, true) then
  outcome = 'wrong_phase'
elseif length ~= '' and redis.call('LLEN', log) ~= tonumber(length) then
  outcome = 'moved_on'
else
  redis.call('RPUSH', log, event)
  redis.call('SADD', seen, key)
  if next_phase ~= '' then redis.call('HSET', meta, 'phase', next_phase) end
  for _, command in ipairs(cjson.decode(effects)) do redis.call(unpack(command)) end
end
return {outcome, redis.call('LRANGE', log, from, -1)}
