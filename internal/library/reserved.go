package library

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"curator/internal/library/layout"
)

// A Ref names a marked skill, for callers that cannot wait for the whole library to be read.
type Ref struct {
	// Path is as in [Skill].
	Path string
	// Name is the name in its frontmatter, if known.
	Name string
}

// IsCalled reports whether an agent could mean the skill by name: its path, its folder or its own name.
func (r Ref) IsCalled(name string) bool {
	name = strings.Trim(filepath.ToSlash(strings.TrimSpace(name)), "/")
	same := func(own string) bool { return SamePath(own, name) }
	return name != "" && slices.ContainsFunc([]string{r.Path, path.Base(r.Path), r.Name}, same)
}

// SamePath compares paths as this system's usual file system does.
func SamePath(a, b string) bool {
	return a == b || (runtime.GOOS == "darwin" || runtime.GOOS == "windows") && strings.EqualFold(a, b)
}

// A ReservedError reports a name that a lock reserves. Hermes loads neither of two skills with one name,
// so a second skill would disable the locked one.
type ReservedError struct {
	Name string
	// Holder is the path of the locked skill.
	Holder string
}

func (e *ReservedError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the lock, which has the hint.
func (e *ReservedError) Unwrap() error { return &ProtectedError{&Skill{Path: e.Holder}, ByLock} }

// Reserved returns the first of some names that one of the locked skills has, or nil.
func Reserved(locked []Ref, names ...string) *ReservedError {
	for _, skill := range locked {
		if i := slices.IndexFunc(names, skill.IsCalled); i >= 0 {
			return &ReservedError{names[i], skill.Path}
		}
	}
	return nil
}

// CheckNames refuses to give the skill at dir a name that another skill's lock reserves.
func (l *Library) CheckNames(dir string, names ...string) error {
	others := slices.DeleteFunc(l.Marked(layout.Locked), func(r Ref) bool { return r.Path == dir })
	if reserved := Reserved(others, names...); reserved != nil {
		return fmt.Errorf("%s would take the name of a locked skill: %w", dir, reserved)
	}
	return nil
}
