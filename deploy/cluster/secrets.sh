#!/usr/bin/env bash
# Makes the folder "secrets" beside this script: the edges' keys, a password for each user of NATS, and what nats.conf
# includes. It never replaces that folder.
#
# usage: secrets.sh [HOST:PORT...]    where the NATS nodes reach each other; by default, as in compose.yaml
set -euo pipefail
(($#)) || set -- nats1:6222 nats2:6222 nats3:6222
hash sparkwire-server
cd "$(dirname "$0")"
mkdir -m 700 secrets
cd secrets

new_password() {
    od -An -N32 -tx1 /dev/urandom | tr -d ' \n'
}

for user in authority edge recorder game; do
    password=$(new_password)
    echo "$password" >$user.password
    echo "${user^^}_PASSWORD = \"$password\""
done >nats.conf

password=$(new_password)
{
    echo "ROUTE_PASSWORD = \"$password\""
    echo "ROUTES = ["
    for node; do
        echo "  \"nats://route:$password@$node\""
    done
    echo "]"
} >>nats.conf

sparkwire-server keygen keys | grep ^fingerprint
# The folder keeps other users out. Each container is given single files, which it reads as a user of its own.
chmod a+r nats.conf ./*.password keys/*
