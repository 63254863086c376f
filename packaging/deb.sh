#!/bin/sh
# Usage: deb.sh [VERSION]
# Packs bin/curator for this machine with dpkg-deb alone. Releases use .goreleaser.yaml.
set -eu
umask 022
case ${1:-} in
v*) version=${1#v} ;;
*) version=0.0.0~git$(date -u +%Y%m%d)${1:+.$1} ;;
esac
arch=$(dpkg --print-architecture)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
chmod 755 "$stage"

packaging/install.sh install "$stage" /usr
gzip -9n "$stage/usr/share/man/man1/curator.1"
install -D -m 644 LICENSE "$stage/usr/share/doc/curator/copyright"
install -D -m 644 -t "$stage/usr/share/doc/curator/docs" docs/*.md
mkdir -p "$stage/DEBIAN" dist
cat >"$stage/DEBIAN/control" <<EOF
Package: curator
Version: $version
Architecture: $arch
Section: utils
Priority: optional
Maintainer: The curator authors
Depends: git (>= 1:2.34)
Installed-Size: $(du -sk "$stage/usr" | cut -f1)
Description: keep an agent's skills tidy, with every change a git commit
EOF
dpkg-deb --root-owner-group -Zgzip --build "$stage" "dist/curator_${version}_$arch.deb"
