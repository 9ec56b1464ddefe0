#!/usr/bin/env bash
# Uses Sparkwire as a stranger would, outside the checkout. It installs the Debian packages in FOLDER on this machine,
# and purges them afterwards. FetchContent takes the checkout's last commit.
#
# usage: trial.sh FOLDER
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
files=("$(realpath "${1:?usage: trial.sh FOLDER}")"/*.deb)

packages=()
for file in "${files[@]}"; do
    packages+=("$(dpkg-deb --field "$file" Package)")
done
if dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${packages[@]}" 2>/dev/null | grep ^installed; then
    echo "The trial would remove these, so it has not begun." >&2
    exit 1
fi

as_root=()
((EUID == 0)) || as_root=(sudo)
apt() {
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -qq -o DPkg::Lock::Timeout=600 "$@"
}

work=$(mktemp -d)
cd "$work"
trap 'jobs -pr | xargs -r kill; apt purge "${packages[@]}"; rm -r "$work"' EXIT
apt install --no-install-recommends "${files[@]}"
export PATH=/usr/bin:/bin XDG_CACHE_HOME=$work/cache

echo "== A server, a viewer and a replay"
coproc SERVER {
    exec sparkwire-server --script demo --ticks 100 --wait-for-viewers 1 --listen 127.0.0.1:0 --record match.swlog
}
server=$!
read -r _ _ address <&"${SERVER[0]}"
sparkwire trace "$address" --ticks 0:100 --summary >live
wait "$server"
sparkwire trace match.swlog --ticks 0:100 --summary | cmp live -
jq -se 'length == 101 and .[100].count > 0' live
sparkwire render match.swlog --tick 100 --size 320x180 -o replay.png

cp -r "$root"/examples/cpp .
mkdir found fetched
echo "== find_package"
cpp/check.sh /usr found
echo "== FetchContent"
# Building the server from its source takes two libraries of headers that an installed one does not.
cpp/check.sh /usr fetched -DSPARKWIRE_GIT="file://$root" -DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_{nlohmann_json,FlatBuffers}=OFF
echo "The host's own code is compiled with Sparkwire's public headers, and nothing else of ours:"
jq -e '.[] | select(.command | contains("duel.dir")) | [.command | scan(" -[ID]\\S+| -isystem")]
    | length == 1 and (.[0] | endswith("/sparkwire-src/include"))' fetched/compile_commands.json
