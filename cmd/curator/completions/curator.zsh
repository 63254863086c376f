#compdef curator
# Completion of curator's commands, flags and skill names, for zsh.
_curator() {
	local -a candidates
	candidates=(${(f)"$(curator completion words -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _curator ]]; then _curator "$@"; else compdef _curator curator; fi
