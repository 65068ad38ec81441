-- Writes notes only if those that were read are still as they were. An empty value means no note.
-- ARGV: how many notes were read, the name and value of each, then the name and value of each to write.

local last_read = 1 + 2 * tonumber(ARGV[1])
for i = 2, last_read, 2 do
  if (redis.call("HGET", KEYS[1], ARGV[i]) or "") ~= ARGV[i + 1] then return 0 end
end
for i = last_read + 1, #ARGV, 2 do
  if ARGV[i + 1] == "" then
    redis.call("HDEL", KEYS[1], ARGV[i])
  else
    redis.call("HSET", KEYS[1], ARGV[i], ARGV[i + 1])
  end
end
return 1
