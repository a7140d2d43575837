-- Claims unowned duties: the named one, or the oldest that are due and have no job waiting in the queue.
-- A claim only postpones the entry, so a job that is lost on its way is swept again.
local due, queue = KEYS[1], KEYS[2]
local most, postpone, named = unpack(ARGV)
local members, waiting = {named}, {}
if named == '' then
  members = redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, 2000)
  for _, job in ipairs(redis.call('LRANGE', queue, 0, -1)) do waiting[string.sub(job, 1, 40)] = true end
end
local claimed = {}
for _, member in ipairs(members) do
  if #claimed >= tonumber(most) then break end
  if redis.call('ZSCORE', due, member) then
    local workspace, debate, purpose = string.match(member, '(.*)|(.*)|(.*)')
    local owned = redis.call('HGET', 'moot:' .. workspace .. ':debate:' .. debate .. ':meta', 'until:' .. purpose)
    if owned and tonumber(owned) > now then
      redis.call('ZADD', due, owned, member)
    else
      redis.call('ZADD', due, now + postpone, member)
      if not waiting[redis.sha1hex(member)] then table.insert(claimed, member) end
    end
  end
end
return claimed
