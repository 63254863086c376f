package guard

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/guard/shell"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

const separator = string(filepath.Separator)

// A resolver follows symlinks in paths that need not exist. It remembers each entry that it looked at.
type resolver map[string]string

func (r resolver) resolve(path string) string { return r.follow(path, 0) }

func (r resolver) follow(path string, links int) string {
	volume := filepath.VolumeName(path)
	at := volume + separator
	for part := range strings.SplitSeq(filepath.FromSlash(path[len(volume):]), separator) {
		entry := filepath.Join(at, part)
		target, seen := r[entry]
		if !seen {
			target = entry
			r[entry] = entry // ends a cycle
			if link, err := os.Readlink(entry); err == nil && links < 40 {
				if !filepath.IsAbs(link) {
					link = at + separator + link
				}
				target = r.follow(link, links+1)
				r[entry] = target
			}
		}
		at = target
	}
	return at
}

// spellings returns the entry that path names, and unless entryOnly, what it links to.
func (r resolver) spellings(path string, entryOnly bool) []string {
	dir, name := filepath.Split(path)
	entry := filepath.Join(r.resolve(dir), name)
	if target := r.resolve(entry); target != entry && !entryOnly {
		return []string{entry, target}
	}
	return []string{entry}
}

// under returns path relative to dir, if it is dir or lies below it. Both are clean.
func under(dir, path string) (rel string, ok bool) {
	dir = strings.TrimSuffix(dir, separator)
	if len(path) < len(dir) || !library.SamePath(path[:len(dir)], dir) {
		return "", false
	}
	if len(path) == len(dir) {
		return "", true
	}
	return strings.CutPrefix(path[len(dir):], separator)
}

// isExempt reports whether an effect on rel, in the locked skill at dir, leaves that skill as it is:
// it clears a cache that fills again by itself, or it is in another skill nested there.
func isExempt(e shell.Effect, dir, rel string) bool {
	parts := strings.Split(rel, separator)
	if e.Remove && slices.ContainsFunc(parts, layout.IsDisposable) {
		return true
	}
	for i := range parts {
		sub := filepath.Join(parts[:i+1]...)
		if sub != "" && regular.HasEntry(filepath.Join(dir, sub, skillmd.FileName)) && discovered(dir, sub) {
			return true
		}
	}
	return false
}

// discovered reports whether Hermes would look for a skill in the folder rel.
func discovered(root, rel string) bool {
	for part := range strings.SplitSeq(filepath.FromSlash(rel), separator) {
		if layout.Hidden(part, regular.HasEntry(filepath.Join(root, skillmd.FileName))) {
			return false
		}
		root = filepath.Join(root, part)
	}
	return true
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
