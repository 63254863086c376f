package diff

import (
	"fmt"
	"path"
	"strings"
)

// Group is one entry of a folded diff: a file to compare, or files that moved or were copied unchanged.
type Group struct {
	Files []File
	// From and To are set for unchanged files. They are folders, ending in a slash, if there are several.
	From, To string
}

// Folded reports whether the group's files are unchanged but for their place.
func (g Group) Folded() bool { return g.Files[0].pure() }

// String describes a folded group: "moved ops/a/ → .archive/ops/a/ (12 files)".
func (g Group) String() string {
	line := fmt.Sprintf("%s %s → %s", g.Files[0].Verb(), g.From, g.To)
	if len(g.Files) > 1 {
		line += fmt.Sprintf(" (%d files)", len(g.Files))
	}
	return line
}

func (f File) pure() bool { return f.relocated() && f.sameID() && f.Old.Mode == f.New.Mode }

// route is how files got from one folder to another.
type route struct {
	from, to string
	copied   bool
}

// Fold gathers the files that went unchanged from one folder to another, at the place of the first.
// Every other file is a group of its own.
func Fold(files []File) []Group {
	direct := map[route]bool{}
	for _, f := range files {
		if f.pure() {
			direct[route{folder(f.Old.Path), folder(f.New.Path), f.Copy}] = true
		}
	}
	var groups []Group
	place := map[route]int{}
	for _, f := range files {
		if !f.pure() {
			groups = append(groups, Group{Files: []File{f}})
			continue
		}
		r, shared := widestRoute(f, direct)
		if i, seen := place[r]; seen && shared {
			groups[i] = Group{append(groups[i].Files, f), r.from, r.to}
			continue
		}
		if shared {
			place[r] = len(groups)
		}
		groups = append(groups, Group{[]File{f}, f.Old.Path, f.New.Path})
	}
	return groups
}

// widestRoute climbs both paths while their names agree, and returns the highest pair of folders
// that a file went between directly. So two skills archived together stay two lines.
func widestRoute(f File, direct map[route]bool) (widest route, ok bool) {
	from, to := f.Old.Path, f.New.Path
	for from != "" && to != "" && path.Base(from) == path.Base(to) {
		from, to = folder(from), folder(to)
		if r := (route{from, to, f.Copy}); direct[r] && from != "" && to != "" {
			widest, ok = r, true
		}
	}
	return widest, ok
}

// folder returns the parent of a file or folder with a final slash, or "" at the top.
func folder(name string) string {
	dir, _ := path.Split(strings.TrimSuffix(name, "/"))
	return dir
}
