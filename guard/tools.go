package guard

import (
	"regexp"
	"strings"
)

// A verb is what a tool that the guard does not know does to the files that it names.
type verb int

const (
	noVerb verb = iota
	writes
	deletes
	moves
	copies
)

// verbOf goes by the words of a tool's name, such as mcp__files__delete_file or editFile. The first verb decides.
func verbOf(tool string) verb {
	// The server's name says nothing of the tool.
	if at := strings.LastIndex(tool, "__"); at >= 0 {
		tool = tool[at:]
	}
	for _, word := range regexp.MustCompile(`\p{Lu}\p{Ll}*|\p{Ll}+`).FindAllString(tool, -1) {
		switch strings.ToLower(word) {
		case "read", "get", "list", "search", "view":
			return noVerb
		case "write", "edit", "create", "append", "save", "insert", "replace", "update", "patch", "mkdir", "touch":
			return writes
		case "delete", "remove", "rm", "unlink", "trash":
			return deletes
		case "move", "rename":
			return moves
		case "copy":
			return copies
		}
	}
	return noVerb
}
