#!/bin/sh
# Usage: install.sh install|remove DESTDIR PREFIX
set -eu
action=$1 root=$2$3

# Debian's zsh looks for packaged completions in a folder of its own.
zsh=site-functions
if [ "$3" = /usr ] && [ -e /etc/debian_version ]; then zsh=vendor-completions; fi

while read -r mode source target; do
	if [ "$action" = remove ]; then
		rm -f "$root/$target"
	else
		mkdir -p "$root/${target%/*}"
		install -m "$mode" "$source" "$root/$target"
	fi
done <<EOF
755 bin/curator bin/curator
644 docs/curator.1 share/man/man1/curator.1
644 cmd/curator/completions/curator.bash share/bash-completion/completions/curator
644 cmd/curator/completions/curator.zsh share/zsh/$zsh/_curator
644 cmd/curator/completions/curator.fish share/fish/vendor_completions.d/curator.fish
EOF

if [ "$action" = install ] && [ -z "$2" ]; then
	echo "Installed $root/bin/curator"
	case ":$PATH:" in *":$root/bin:"*) ;; *) echo "Add $root/bin to your PATH." ;; esac
fi
