package find

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/similar/search"
	"curator/internal/skillmd"
)

// listFiles gives each skill with its own files. Links inside a skill, caches and key files are not searched.
func listFiles(skills []*library.Skill) ([]search.Document, []error) {
	isSkill := make(map[string]bool, len(skills))
	for _, skill := range skills {
		isSkill[skill.Dir] = true
	}
	lists := make([]fileList, len(skills))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	const batch = 64
	for start := 0; start < len(skills); start += batch {
		group.Go(func() error {
			for i := start; i < min(start+batch, len(skills)); i++ {
				lists[i] = fileList{isSkill: isSkill, files: []string{filepath.Join(skills[i].Dir, skillmd.FileName)}}
				lists[i].add(skills[i].Dir, skills[i].Entries)
			}
			return nil
		})
	}
	_ = group.Wait()

	documents := make([]search.Document, len(skills))
	var problems []error
	for i, list := range lists {
		documents[i] = search.Document{Name: skills[i].Name, Files: list.files}
		problems = append(problems, list.problems...)
	}
	return documents, problems
}

type fileList struct {
	isSkill  map[string]bool
	files    []string
	problems []error
}

func (l *fileList) add(dir string, entries []fs.DirEntry) {
	for _, entry := range entries {
		name := entry.Name()
		file := dir + string(filepath.Separator) + name
		switch {
		case file == l.files[0]:
		case entry.IsDir() && !l.isSkill[file] && !layout.Hidden(name, false) && name != ".env":
			inside, err := os.ReadDir(file)
			if err != nil {
				l.problems = append(l.problems, err)
			}
			l.add(file, inside)
		case entry.Type().IsRegular() && !isKeyFile(name):
			l.files = append(l.files, file)
		}
	}
}

// isKeyFile spares most files the rules, which are slow.
func isKeyFile(name string) bool {
	isUsual := name[0] != '.' && slices.Contains([]string{".md", ".py", ".sh"}, filepath.Ext(name))
	return !isUsual && layout.IsKeyFile(name)
}
