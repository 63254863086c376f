# Completion of curator's commands, flags and skill names, for fish.
function __curator_complete
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -l candidates (curator completion words -- $typed[2..] "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$current"
    end
end
complete -c curator -f -a '(__curator_complete)'
