/*
 * A record is a hash of `version`, `value` and `revision`, with `claim` and `claimUntil` while a writer
 * waits for its turn. A cache entry is a string, listed by age in one sorted set and by size in one hash.
 *
 * Every write carries a deadline on Redis's clock, which falls before its sender gives up. A command that a
 * client queued while offline, and delivers later, therefore changes nothing.
 */

const PRELUDE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function dropUnless(key, kind)
  local found = redis.call('TYPE', key).ok
  if found == 'none' or found == kind then return 0 end
  return redis.call('DEL', key)
end
`;

/** Gives the time. */
export const NOW = `${PRELUDE}
return { now }`;

/** Keys: the record. Gives the time, the state (found, missing, reset or newer), the revision and the value. */
export const READ_RECORD = `${PRELUDE}
if dropUnless(KEYS[1], 'hash') == 1 then return { now, 'reset', '' } end
local version, revision, value = unpack(redis.call('HMGET', KEYS[1], 'version', 'revision', 'value'))
if (tonumber(version) or 0) > 1 then return { now, 'newer', '' } end
if version == '1' and revision and value then return { now, 'found', revision, value } end
return { now, redis.call('DEL', KEYS[1]) == 1 and 'reset' or 'missing', '' }`;

/**
 * Keys: the record. Gives 1 if it was written.
 *
 * A writer that loses a race claims the next turn, and the claim of the longest waiter wins, so a distant
 * client is not starved by near ones. A revision starts with the time of its first try, and so sorts by it.
 */
export const WRITE_RECORD = `${PRELUDE}
local expected, mine, value, ttl, deadline, claimMs = unpack(ARGV)
local revision, claim, claimUntil = unpack(redis.call('HMGET', KEYS[1], 'revision', 'claim', 'claimUntil'))
if revision == mine then return { 1 } end
if now >= tonumber(deadline) then return { 0 } end
local claimLeft = (tonumber(claimUntil) or 0) - now
if claim and claim < mine and claimLeft > 0 and claimLeft <= 1000 then return { 0 } end
if (revision or '') ~= expected then
  if revision then redis.call('HSET', KEYS[1], 'claim', mine, 'claimUntil', now + math.min(claimMs, 1000)) end
  return { 0 }
end
redis.call('HSET', KEYS[1], 'version', 1, 'revision', mine, 'value', value)
redis.call('HDEL', KEYS[1], 'claim', 'claimUntil')
redis.call('PEXPIRE', KEYS[1], ttl)
return { 1 }`;

/** Keys: the entry. Gives whether a damaged one was dropped, and the value. */
export const READ_ENTRY = `${PRELUDE}
local reset = dropUnless(KEYS[1], 'string')
local value = redis.call('GET', KEYS[1])
return value and { reset, value } or { reset }`;

/** Sets an entry's size in the hash `sizes`, and gives the new total. An entry smaller than its field is not counted. */
const RESIZE = `
local function resize(sizes, entry, size)
  local before = tonumber(redis.call('HGET', sizes, entry)) or 0
  if size < 100 then size = 0 end
  if size == before then return tonumber(redis.call('HGET', sizes, 'total')) or 0 end
  if size > 0 then redis.call('HSET', sizes, entry, size) else redis.call('HDEL', sizes, entry) end
  return redis.call('HINCRBY', sizes, 'total', size - before)
end
`;

/**
 * Keys: the entry, the index and the sizes. Gives whether a damaged index was dropped, then up to 500 entries to
 * evict. A script may touch only the keys that it is given, so `EVICT_ENTRIES` deletes them. Their names come
 * without the index's, because a client's `keyPrefix` is added again when they are sent back.
 */
export const WRITE_ENTRY = `${PRELUDE}${RESIZE}
local entry, index, sizes = unpack(KEYS)
local value, ttl, deadline, maxEntries, maxBytes = unpack(ARGV)
if now >= tonumber(deadline) then return { 0 } end
local reset = dropUnless(index, 'zset')
dropUnless(sizes, 'hash')
if ttl == '0' then
  redis.call('DEL', entry)
  resize(sizes, entry, 0)
  return { reset }
end
redis.call('SET', entry, value, 'PX', ttl)
redis.call('ZADD', index, time[1] .. string.format('%06d', time[2]), entry)
local count, bytes = redis.call('ZCARD', index), resize(sizes, entry, #value)
-- Release 0.1 evicts entries without removing their sizes.
for _, name in ipairs(redis.call('HLEN', sizes) > count + 1 and redis.call('HKEYS', sizes) or {}) do
  if name ~= 'total' and not redis.call('ZSCORE', index, name) then bytes = resize(sizes, name, 0) end
end
for _, key in ipairs({ index, sizes }) do
  if redis.call('PTTL', key) < tonumber(ttl) then redis.call('PEXPIRE', key, ttl) end
end
local reply = { reset }
local function isFull() return count > tonumber(maxEntries) or bytes > tonumber(maxBytes) end
for _, oldest in ipairs(isFull() and redis.call('ZRANGE', index, 0, 499) or {}) do
  if not isFull() then break end
  count, bytes = count - 1, bytes - (tonumber(redis.call('HGET', sizes, oldest)) or 0)
  table.insert(reply, string.sub(oldest, #index + 1))
end
return reply`;

/** Keys: the index, the sizes, then the entries to delete. */
export const EVICT_ENTRIES = `${RESIZE}
for position = 3, #KEYS do resize(KEYS[2], KEYS[position], 0) end
redis.call('DEL', unpack(KEYS, 3))
return { redis.call('ZREM', KEYS[1], unpack(KEYS, 3)) }`;
