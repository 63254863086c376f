# Completion of curator's commands, flags and skill names, for bash.
_curator() {
	local candidate
	COMPREPLY=()
	while IFS= read -r candidate; do
		printf -v candidate %q "$candidate"
		COMPREPLY+=("$candidate")
	done < <(curator completion words -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _curator curator
