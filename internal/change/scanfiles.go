package change

import (
	"strings"

	"curator/internal/gitstore"
	"curator/internal/scan"
)

// ScanFiles returns a skill's own files as the scan takes them.
func ScanFiles(tree gitstore.Tree, skill string) []scan.File {
	var files []scan.File
	for _, file := range OwnFiles(tree, skill) {
		if file.Mode != gitstore.Gitlink {
			files = append(files, scan.File{
				Path: strings.TrimPrefix(file.Path, skill+"/"),
				Data: tree.Read(file.Path),
				Link: file.Mode == gitstore.Symlink,
			})
		}
	}
	return files
}
