-- Writes one piece of a long text. Pieces that no journal comes to claim expire.
redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2])
if redis.call('EXISTS', KEYS[2]) == 0 then redis.call('EXPIRE', KEYS[1], ARGV[3]) end
return 1
