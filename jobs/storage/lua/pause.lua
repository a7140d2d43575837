-- Makes everyone under a rate wait ARGV[1] seconds, as a 429 asked. ARGV[2] is the rate's allowance for bursts.
local free = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now + ARGV[1] + ARGV[2])
redis.call('SET', KEYS[1], free, 'EX', math.ceil(free - now) + 1)
