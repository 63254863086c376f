package layout

import "strings"

// InHostFolder reports whether a path lies inside a folder that an agent manages for itself: Codex's own skills,
// Claude Code's wastebasket and account skills, or an organisation's skills in Hermes. None there is the user's.
// A skill that is itself called "synced" is not inside one.
func InHostFolder(file string) bool {
	top, _, isInside := strings.Cut(file, "/")
	return isInside && (top == ".system" || top == ".trash" || top == "synced" || top == "_org")
}
