#!/bin/sh
# Written by curator, which overwrites it. Your own hooks stay where they were, and run from here.
# It uses only builtins and git, since a GUI client may give it a short PATH.
curator=@PROGRAM@
library=@LIBRARY@
name=${0##*/}
here=${0%/*}
[ "$here" -ef @HOOKS@ ] || library=$PWD
[ -x "$curator" ] || curator=$(command -v curator)

ask() {
	if [ -z "$curator" ]; then
		echo "curator was not found, so locks are not checked. To repair this, run: curator init" >&2
		return 0
	fi
	"$curator" --dir "$library" hook git -- "$name" "$@"
}

updates=
case $name in
reference-transaction | pre-push)
	while IFS= read -r line; do
		updates="$updates$line
"
	done
	;;
esac
case $name in
pre-push) printf %s "$updates" | ask || exit ;;
reference-transaction)
	case "$1 $updates" in
	prepared*" refs/heads/"*) printf %s "$updates" | ask || exit ;;
	esac
	[ "$2" != probe ] || exit 0 # curator doctor's made-up update is not for your hook
	;;
pre-commit | pre-merge-commit | prepare-commit-msg) ask "$@" </dev/null || exit ;;
post-commit | post-merge | post-checkout) ask </dev/null ;;
esac

theirs=$here/../hooks
newer=
while read -r scope key dir; do
	case $dir in "" | */curator-hooks) continue ;; esac
	# A core.hooksPath of this repository was set after the one that curator has put aside.
	case "$scope $key $newer" in
	*" curator.userhookspath yes") continue ;;
	"local core."*) newer=yes ;;
	esac
	theirs=$dir
done <<END
$(git config --show-scope --type=path --get-regexp '^(core\.hookspath|curator\.userhookspath)$')
END
[ -f "$theirs/$name" ] && [ -x "$theirs/$name" ] || exit 0
[ -n "$updates" ] || exec "$theirs/$name" "$@"
printf %s "$updates" | "$theirs/$name" "$@"
