package layout

import (
	"path"
	"path/filepath"
	"strings"
)

// MarksDir holds one file for each mark, because lines of a shared list would conflict on revert.
const MarksDir = ".curator-marks"

// Mark is a person's standing decision on a skill.
type Mark string

// The marks.
const (
	Pinned  Mark = "pinned"
	Locked  Mark = "locked"
	Adopted Mark = "adopted"
)

// Verb returns the command that sets the mark.
func (m Mark) Verb() string {
	if m == Pinned {
		return "pin"
	}
	return strings.TrimSuffix(string(m), "ed")
}

// outside leads the mark of a skill in one of Hermes's external_dirs, whose path is absolute.
const outside = "@/"

// File returns the file that puts the mark on a skill.
func (m Mark) File(skill string) string {
	if filepath.IsAbs(filepath.FromSlash(skill)) {
		skill = outside + strings.Replace(strings.TrimPrefix(skill, "/"), ":/", "@/", 1)
	}
	return MarksDir + "/" + skill + "." + string(m)
}

// SourceFile returns the file that says where a project's skill was installed from. It is no person's decision, so
// [ParseMark] does not know it.
func SourceFile(skill string) string { return Mark("installed").File(skill) }

// ParseMark is the reverse of [Mark.File].
func ParseMark(file string) (skill string, mark Mark, ok bool) {
	inner, ok := strings.CutPrefix(file, MarksDir+"/")
	mark = Mark(strings.TrimPrefix(path.Ext(inner), "."))
	if !ok || mark != Pinned && mark != Locked && mark != Adopted {
		return "", "", false
	}
	skill = strings.TrimSuffix(inner, path.Ext(inner))
	if absolute, isOutside := strings.CutPrefix(skill, outside); isOutside {
		skill = "/" + absolute
		if filepath.Separator != '/' {
			skill = strings.Replace(absolute, "@/", ":/", 1)
		}
	}
	return skill, mark, skill != ""
}
