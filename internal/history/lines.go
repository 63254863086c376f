package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/text"
)

// A difference is one line added to a file or removed from it. Whatever has no lines (a binary, a mode,
// an empty file) is told as a line that no text holds.
type difference struct {
	file, line string
	op         diff.Op
}

type differences map[difference]bool

// differencesOf compares two versions of a skill.
func differencesOf(was, is gitstore.Tree) differences {
	found := differences{}
	for _, delta := range was.Diff(is) {
		found.addContent(delta.New.Path, was.Read(delta.Old.Path), is.Read(delta.New.Path))
		found.addKind(delta)
	}
	return found
}

func (d differences) addKind(delta gitstore.Delta) {
	kind := func(file gitstore.File) string { return fmt.Sprintf("\x00mode %o", file.Mode) }
	if delta.New.Mode != delta.Old.Mode && delta.New.Exists() {
		d[difference{delta.New.Path, kind(delta.New), diff.Add}] = true
	} else if !delta.New.Exists() {
		d[difference{delta.New.Path, "\x00file", diff.Remove}] = true
	}
}

// addContent counts blank lines only if nothing else changed: they are too alike to tell whose they are.
func (d differences) addContent(file string, was, is []byte) {
	if text.IsBinary(was) || text.IsBinary(is) {
		if id := gitstore.BlobID(is); id != gitstore.BlobID(was) {
			d[difference{file, "\x00" + id.String(), diff.Add}] = true
		}
		return
	}
	d.addRuns(file, changedRuns(string(was), string(is)))
}

func (d differences) addRuns(file string, runs [][]diff.Line) {
	lines := slices.Concat(runs...)
	hasWords := slices.ContainsFunc(lines, func(line diff.Line) bool { return strings.TrimSpace(line.Text) != "" })
	for _, line := range lines {
		if !hasWords || strings.TrimSpace(line.Text) != "" {
			d[difference{file, line.Text, line.Op}] = true
		}
	}
}

// changedRuns returns each unbroken run of added and removed lines.
func changedRuns(was, is string) [][]diff.Line {
	var runs [][]diff.Line
	script := diff.Script(was, is)
	for i, line := range script {
		if line.Op == diff.Keep {
			continue
		}
		if i == 0 || script[i-1].Op == diff.Keep {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], line)
	}
	return runs
}

// keepShared drops what other lacks.
func (d differences) keepShared(other differences) {
	maps.DeleteFunc(d, func(one difference, _ bool) bool { return !other[one] })
}

func (d differences) files() []string {
	var files []string
	for one := range d {
		files = append(files, one.file)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// onlyChange names the one superficial way in which two versions differ, or is "".
func onlyChange(was, is gitstore.Tree) string {
	var kinds []string
	for _, delta := range was.Diff(is) {
		before, after := string(was.Read(delta.Old.Path)), string(is.Read(delta.New.Path))
		switch {
		case !delta.Old.Exists() || !delta.New.Exists():
			return ""
		case before == after:
			kinds = append(kinds, "file modes")
		case withLF(before) == withLF(after):
			kinds = append(kinds, "line endings")
		case text.Decode([]byte(before)) == text.Decode([]byte(after)):
			kinds = append(kinds, "the encoding or byte order mark")
		default:
			return ""
		}
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), " and ")
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
