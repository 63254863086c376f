package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/skillmd"
)

// Wants is what a call takes to be in the library, or to be free there. Its files have their links resolved.
type Wants struct {
	// Skills are those that it loads or edits by name, and NewSkills the names that it gives to new ones.
	Skills, NewSkills []string
	// Files are those that it reads or runs, and NewFiles those that it writes. None of them exists.
	Files, NewFiles []string
}

// openers are the programs, besides cat and its like, that need the files in their arguments.
var openers = []string{
	"python", "node", "deno", "bun", "ruby", "perl", "sh", "bash", "zsh", "source", ".", "grep", "rg", "awk", "wc",
}

func (j judge) wants(in *intent) (w Wants) {
	if in.loads != "" {
		w.Skills = append(w.Skills, in.loads)
	}
	for _, op := range in.operations {
		if op.Action == "create" {
			w.NewSkills = append(w.NewSkills, op.Name, skillmd.RecordName([]byte(op.Content)))
		} else if op.Action != "delete" {
			w.Skills = append(w.Skills, op.Name)
		}
	}
	files := slices.Clone(in.Reads)
	for _, command := range in.Commands {
		if slices.Contains(openers, command.Name) {
			files = append(files, command.Args...)
		}
	}
	for _, file := range files {
		if filepath.IsAbs(file) && !strings.Contains(file, "\n") && isMissing(file) {
			w.Files = append(w.Files, j.real.resolve(file))
		}
	}
	for _, e := range in.Effects {
		if e.Remove || !isMissing(e.Path) {
			continue
		}
		file := j.real.resolve(e.Path)
		w.NewFiles = append(w.NewFiles, file)
		rel, inside := under(j.root, file)
		if inside && filepath.Base(rel) == skillmd.FileName && discovered(j.root, filepath.Dir(rel)) {
			w.NewSkills = append(w.NewSkills, filepath.Base(filepath.Dir(file)), skillmd.RecordName([]byte(in.content)))
		}
	}
	return w
}
