#!/bin/sh
# Written by curator, which overwrites it. The project's own hooks stay where they were, and still run.
# It uses only builtins and git, since a GUI client may give it a short PATH.
curator=@PROGRAM@
name=${0##*/}
name=${name%.legacy}
[ -x "$curator" ] || curator=$(command -v curator)

case " @NAMES@ " in
*" $name "*)
	if [ -z "$curator" ]; then
		echo "curator was not found, so locks are not checked. To repair this, run: curator init" >&2
	elif ! "$curator" hook project "$name" </dev/null; then
		case $name in pre*) exit 1 ;; esac
	fi
	;;
esac

case $0 in
*/curator-hooks/*) theirs=${0%/*}/../hooks ;;
*) exit 0 ;;
esac
while read -r dir; do
	case $dir in "" | */curator-hooks) ;; *) theirs=$dir ;; esac
done <<END
$(git config --type=path --get-all core.hooksPath)
END
[ -f "$theirs/$name" ] && [ -x "$theirs/$name" ] || exit 0
exec "$theirs/$name" "$@"
