#!/bin/sh
# Written by curator, which overwrites it. The project's own hooks stay where they were, and still run.
# It uses only builtins and git, since a GUI client may give it a short PATH.
curator=@PROGRAM@
name=${0##*/}
name=${name%.legacy}
[ -x "$curator" ] || curator=$(command -v curator)

# Only the end of a rebase counts, so its many commits need not start curator twice each.
names=" @NAMES@ "
[ "$name" = post-commit ] && [ -d "${GIT_DIR:-.git}/rebase-merge" ] && names=

case $names in
*" $name "*)
	if [ -n "$curator" ]; then
		"$curator" hook project "$name" </dev/null
		# Only 1 is a refusal. An older curator, or another program of that name, must not stop the project's work.
		case $?$name in 1pre*) exit 1 ;; esac
	elif [ "$name" = prepare-commit-msg ]; then
		case $0 in */curator-hooks/*) ours=${0%/*} ;; *) ours=$0 ;; esac
		echo "curator was not found, so locks are not checked. Run curator init, or if it is gone for good, delete $ours" >&2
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
