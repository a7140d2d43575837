-- Stores a debate's vectors, unless its journal no longer ends as it did when they were made from it.
local log, unembedded, embedded, vectors = unpack(KEYS)
local last_line, member, packed = unpack(ARGV)
if (redis.call('LINDEX', log, -1) or '') ~= last_line then return 0 end
if packed ~= '' then
  redis.call('HSET', vectors, member, packed)
  redis.call('ZADD', embedded, time[1] .. string.format('%06d', time[2]), member)
end
return redis.call('ZREM', unembedded, member)
