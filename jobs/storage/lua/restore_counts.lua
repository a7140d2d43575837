-- Gives KEYS[1] the counts that it lacks, and adds those to the totals in the other keys.
for row, count in pairs(cjson.decode(ARGV[1])) do
  if redis.call('HSETNX', KEYS[1], row, count) == 1 then
    for index = 2, #KEYS do redis.call('HINCRBY', KEYS[index], row, count) end
  end
end
