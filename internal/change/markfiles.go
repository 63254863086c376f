package change

import (
	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// MarkFiles returns the set of a tree's mark files.
func MarkFiles(tree gitstore.Tree) map[string]bool {
	marks := map[string]bool{}
	for file := range tree.Files(layout.MarksDir, nil) {
		marks[file.Path] = true
	}
	return marks
}
