-- Writes to a debate's delivery cursor, and to the index of threads, for the holder of its lease alone.
if redis.call('HGET', KEYS[1], 'owner:deliver') ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[1], 'until:deliver', now + ARGV[2])
for _, command in ipairs(cjson.decode(ARGV[3])) do redis.call(unpack(command)) end
for index = 4, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[index], ARGV[index + 1]) end
return 1
