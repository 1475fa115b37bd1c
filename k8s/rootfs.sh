#!/bin/sh
# rootfs.sh BINARY FOLDER: gathers all that the image holds.
#
# `system` gets the binary and the C libraries that it loads. Pages, maps and TLS roots are inside
# the binary. `data` and `tmp` are the two folders that the image's user may write to.
set -eu
umask 022
mkdir -p "$2/data" "$2/tmp"
install -D "$1" "$2/system/bin/tenhertz"
for library in $(ldd "$1" | grep -o '/[^ ]*'); do
  install -D "$library" "$2/system$library"
done
