-- A journal from index ARGV[1] on, or with no index a hash. It is a script so that it can share a round trip.
if ARGV[1] then return redis.call('LRANGE', KEYS[1], ARGV[1], -1) end
return redis.call('HGETALL', KEYS[1])
