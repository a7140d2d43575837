-- Runs a list of commands, all or none, if a journal still has the length ARGV[1]. Returns 1 if it did.
if redis.call('LLEN', KEYS[1]) ~= tonumber(ARGV[1]) then return 0 end
for _, command in ipairs(cjson.decode(ARGV[2])) do redis.call(unpack(command)) end
return 1
