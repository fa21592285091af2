#!/bin/sh
# Runs a command where two network namespaces, node0 and node1, are joined by a virtual cable, and
# then writes to stderr how many bytes crossed it. All of it is private, and ends with the command.
set -eu

if [ "$1" != --inside ]; then
    exec unshare --map-root-user --net --mount sh "$0" --inside "$@"
fi
shift

mount -t tmpfs none /run
ip link set lo up
ip netns add node0
ip netns add node1
ip link add name cable netns node0 type veth peer name cable netns node1
for node in 0 1; do
    ip -n node$node address add 10.0.0.$((node + 1))/24 dev cable
    ip -n node$node link set cable up
    ip -n node$node link set lo up
done
for node in 0 1; do # the carrier comes up in the background
    until ip -n node$node link show cable | grep -q 'state UP'; do sleep 0.1; done
done

"$@"
ip netns exec node1 cat /sys/class/net/cable/statistics/rx_bytes \
    /sys/class/net/cable/statistics/tx_bytes | awk '{ sum += $1 } END { print sum }' >&2
