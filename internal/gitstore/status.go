package gitstore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Dirty is a path at which the index or the work tree differs from HEAD.
type Dirty struct {
	// Path ends in a slash for a nested clone.
	Path      string
	Staged    bool
	Untracked bool
	Deleted   bool
}

// Listing is what git knows of the work tree.
type Listing struct {
	Dirty []Dirty
	// Ignored lists the untracked files that git ignores. A folder that is ignored whole stands for its files.
	Ignored []string
	// Indexed lists the paths in the index.
	Indexed []string
}

// Status lists the dirty paths that git does not ignore. Given paths, it looks at those alone.
func (s *Store) Status(ctx context.Context, paths ...string) ([]Dirty, error) {
	listing, err := s.list(ctx, "--ignored=no", paths...)
	return listing.Dirty, err
}

// List is [Store.Status] with the ignored and the indexed files.
// Given folders, it looks at those alone.
func (s *Store) List(ctx context.Context, dirs ...string) (Listing, error) {
	return s.list(ctx, "--ignored=matching", dirs...)
}

// list overrides every setting and index bit that lets git pass over an edit.
func (s *Store) list(ctx context.Context, ignored string, dirs ...string) (Listing, error) {
	var index []byte
	var indexErr error
	var reading sync.WaitGroup
	git := func(args ...string) ([]byte, error) { return s.Git(ctx, slices.Concat(args, []string{"--"}, dirs)...) }
	reading.Go(func() { index, indexErr = git("ls-files", "-z", "--stage", "-v") })
	out, err := git("-c", "core.untrackedCache=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default",
		"status", "--porcelain", "-z", ignored, "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	reading.Wait()
	if err != nil || indexErr != nil {
		return Listing{}, errors.Join(err, indexErr)
	}
	var listing Listing
	isDirty := map[string]bool{}
	for line := range strings.SplitSeq(string(out), "\x00") {
		if file, isIgnored := strings.CutPrefix(line, "!! "); isIgnored {
			listing.Ignored = append(listing.Ignored, strings.TrimSuffix(file, "/"))
		} else if len(line) > 3 {
			untracked := line[0] == '?'
			staged := !untracked && (line[0] != ' ' || line[1] == 'A')
			isDirty[line[3:]] = true
			listing.Dirty = append(listing.Dirty,
				Dirty{Path: line[3:], Staged: staged, Untracked: untracked, Deleted: line[1] == 'D'})
		}
	}
	isSparse := sync.OnceValue(func() bool {
		out, _ := s.Git(ctx, "config", "--type=bool", "core.sparseCheckout")
		return strings.HasPrefix(string(out), "true")
	})
	hasModes := sync.OnceValue(func() bool {
		config, _ := s.LocalConfig()
		return config["core.filemode"] != "false"
	})
	for line := range strings.SplitSeq(string(index), "\x00") {
		head, name, isEntry := strings.Cut(line, "\t")
		if !isEntry {
			continue
		}
		listing.Indexed = append(listing.Indexed, name)
		isAssumed, isSkipped := unicode.IsLower(rune(head[0])), head[0] == 'S' || head[0] == 's'
		if !isAssumed && !isSkipped || isDirty[name] {
			continue
		}
		differs, isGone := s.compareWithDisk(parseEntry(head, name), hasModes())
		// A sparse checkout leaves files off the disk on purpose.
		if differs && (!isGone || !isSkipped || !isSparse()) {
			listing.Dirty = append(listing.Dirty, Dirty{Path: name, Deleted: isGone})
		}
	}
	return listing, nil
}

// parseEntry reads "TAG MODE ID STAGE".
func parseEntry(head, name string) File {
	fields := strings.Fields(head)
	mode, _ := strconv.ParseUint(fields[1], 8, 32)
	id, _ := ParseID(fields[2])
	return File{name, Mode(mode), id}
}

// compareWithDisk looks at an entry that git does not: one marked assume-unchanged or skip-worktree.
// A file that cannot be read differs.
func (s *Store) compareWithDisk(indexed File, hasModes bool) (differs, isGone bool) {
	name := filepath.Join(s.workTree, filepath.FromSlash(indexed.Path))
	info, err := os.Lstat(name)
	switch {
	case indexed.Mode == Gitlink:
		return false, false
	case err != nil:
		return true, !errors.Is(err, fs.ErrPermission)
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(name)
		return indexed.Mode != Symlink || BlobID([]byte(filepath.ToSlash(target))) != indexed.ID, false
	case !info.Mode().IsRegular():
		return true, true
	}
	data, err := os.ReadFile(name)
	isSameMode := !hasModes || (info.Mode()&0o100 != 0) == (indexed.Mode == Executable)
	return err != nil || !isSameMode || BlobID(data) != indexed.ID, false
}

// WouldIgnore returns those of the paths that an ignore rule covers, whether or not they exist or are tracked.
func (s *Store) WouldIgnore(ctx context.Context, paths ...string) (map[string]bool, error) {
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00")
	}
	cmd := Command(ctx, "--no-literal-pathspecs", "--git-dir", s.gitDir, "--work-tree", s.workTree,
		"check-ignore", "--no-index", "-z", "--stdin")
	cmd.Dir, cmd.Stdin = s.workTree, strings.NewReader(input.String())
	out, err := Output(cmd)
	if err != nil && ExitCode(err) != 1 {
		return nil, err
	}
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, nil
}
