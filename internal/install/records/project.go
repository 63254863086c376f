package records

import (
	"encoding/json"
	"path/filepath"

	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// A project's clones have none of curator's history, so a mark carries each installed skill's source.

type sourceMark struct {
	Kind     string `json:"kind"`
	Source   string `json:"source,omitempty"`
	Ref      string `json:"ref,omitempty"`
	Revision string `json:"revision,omitempty"`
	Pinned   bool   `json:"pinned,omitempty"`
	Content  string `json:"content"`
}

// SourceMark returns the mark for an installation, whose identifier must hold no password.
func SourceMark(store *gitstore.Store, in Installation) gitstore.File {
	mark := sourceMark{in.Kind, in.Identifier, in.Ref, in.Revision, in.Pinned, in.Content}
	// A path means nothing on another machine, and names this one's user.
	if filepath.IsAbs(mark.Source) {
		mark.Source = ""
	}
	data, _ := json.MarshalIndent(mark, "", "  ") // Strings and a flag always encode.
	return store.NewFile(layout.SourceFile(in.Path), append(data, '\n'))
}

// addSourceMarks adds what teammates installed. Their update also outdates the record of this machine's own install.
func addSourceMarks(installed map[string]Installation, lib *library.Library) {
	for _, skill := range lib.Skills {
		file := layout.SourceFile(skill.Path)
		if !lib.Marks[file] {
			continue
		}
		// A mark that cannot be read still says that the skill was installed.
		var mark sourceMark
		data, _ := regular.ReadFile(lib.Abs(file))
		if json.Unmarshal(data, &mark) != nil || mark.Source == "" {
			continue
		}
		if own := installed[skill.Path]; own.Content != mark.Content || own.Ref != mark.Ref {
			installed[skill.Path] = Installation{
				Path: skill.Path, Kind: mark.Kind, Identifier: mark.Source, Ref: mark.Ref, Revision: mark.Revision,
				Pinned: mark.Pinned, Content: mark.Content,
			}
		}
	}
}
