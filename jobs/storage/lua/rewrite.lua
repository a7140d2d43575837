-- Rewrites or deletes a journal, if it still has the length, and the first and last lines, that were read. With it,
-- each debate in the index `drawing` is given the erasure `owed`, and its timer falls due. Returns their ids, or
-- nothing if the journal has changed.
local log, drawing, timers = unpack(KEYS)
local length, ends, commands, workspace, name, owed = unpack(ARGV)
if redis.call('LLEN', log) ~= tonumber(length) then return false end
if ends ~= '' and redis.sha1hex(redis.call('LINDEX', log, 0) .. redis.call('LINDEX', log, -1)) ~= ends then
  return false
end

redis.call('DEL', 'moot:probe') -- at `maxmemory`, a script may go on only if it begins with a removal
local debates = {}
for _, member in ipairs(owed == '' and {} or redis.call('ZRANGE', drawing, 0, -1)) do
  local debate = string.match(member, '.*|(.*)')
  local meta = 'moot:' .. workspace .. ':debate:' .. debate .. ':meta'
  if redis.call('EXISTS', meta) == 1 then
    redis.call('HSET', meta, name, owed)
    redis.call('HINCRBY', meta, 'marks:timer', 1)
    redis.call('ZADD', timers, 'LT', now + 3, workspace .. '|' .. debate .. '|timer')
    table.insert(debates, debate)
  end
end
for _, command in ipairs(cjson.decode(commands)) do redis.call(unpack(command)) end
return debates
