#!/usr/bin/env bash
# redis_load.sh FOLDER PORT REQUESTS: the server in FOLDER and its own load generator, on loopback.
set -euo pipefail

"$1/redis-server" --bind 127.0.0.1 --port "$2" --save '' --disable-thp no --logfile "redis-$2.log" &
server=$!
trap 'kill $server; wait $server; rm "redis-$2.log"' EXIT

# Only this server's own word counts, since the port might be another's.
until grep -qs 'Ready to accept' "redis-$2.log"; do
    kill -0 $server
    sleep 0.01
done
"$1/redis-benchmark" -h 127.0.0.1 -p "$2" -n "$3" -t set -r 100000 -P 32 --csv > /dev/null
