#!/bin/sh
# init.sh CLUSTER: makes whatever is missing of the authority, the shipper's credential, the passwords and the first token.
set -eu

fleetline credential init --authority /authority --host nats
[ -s "/credential/$1.creds" ] || fleetline credential issue "$1" --authority /authority --valid-for forever --out "/credential/$1.creds"

for file in /passwords/fleetline /passwords/fleetline_reader /tokens/admin; do
  [ -s "$file" ] || (umask 077 && od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$file")
done

digest() { sha256sum <"/passwords/$1" | cut -d ' ' -f 1; }
sed -e "s/@WRITER@/$(digest fleetline)/" -e "s/@READER@/$(digest fleetline_reader)/" /config/users.xml >/clickhouse-users/fleetline.xml
