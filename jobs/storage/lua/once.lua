-- Runs the commands in ARGV[2], unless it has done so for KEYS[1] within the last ARGV[1] seconds.
if redis.call('SET', KEYS[1], 1, 'NX', 'EX', ARGV[1]) then
  for _, command in ipairs(cjson.decode(ARGV[2])) do redis.call(unpack(command)) end
end
