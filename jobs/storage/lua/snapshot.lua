-- A debate's journal, cursor and the fields of its texts, as of one moment, and whether it is listed.
-- A script, because at `maxmemory` Redis refuses even the reads of a transaction.
return {
  redis.call('LRANGE', KEYS[1], 0, -1),
  redis.call('HGETALL', KEYS[2]),
  redis.call('HKEYS', KEYS[3]),
  redis.call('ZSCORE', KEYS[4], ARGV[1]) and 1 or 0,
}
