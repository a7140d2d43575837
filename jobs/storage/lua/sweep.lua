-- Claims unowned duties: the named one, or the oldest that are due. A claim only postpones the entry, so a job
-- that is lost on its way is swept again.
local due = KEYS[1]
local most, postpone, named = unpack(ARGV)
local members = named ~= '' and {named} or redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, 2000)
local claimed = {}
for _, member in ipairs(members) do
  if #claimed >= tonumber(most) then break end
  local at = redis.call('ZSCORE', due, member)
  if at and (named ~= '' or tonumber(at) <= now) then
    local workspace, debate, purpose = string.match(member, '(.*)|(.*)|(.*)')
    local owned = redis.call('HGET', 'moot:' .. workspace .. ':debate:' .. debate .. ':meta', 'until:' .. purpose)
    if owned and tonumber(owned) > now then
      redis.call('ZADD', due, owned, member)
    else
      redis.call('ZADD', due, now + postpone, member)
      table.insert(claimed, member)
    end
  end
end
return claimed
