-- Puts a debate at the end of its workspace's line unless it stands in it, and returns its place.
-- One that has just been deleted gets none.
if redis.call('EXISTS', KEYS[2]) == 0 then return false end
redis.call('ZADD', KEYS[1], 'NX', now, ARGV[1])
return redis.call('ZRANK', KEYS[1], ARGV[1])
