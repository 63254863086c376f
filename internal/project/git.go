// Package project reads what a project's own git has done to the skills in it, and keeps the record of its locks.
//
// A version is a person's unless an agent was seen to commit it. Everything is asked of the git program, so a project
// may use any format, filter or line ending.
package project

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// Git reads one work tree of a project. Like a store, it keeps its first failure: check [Git.Err] before acting.
type Git struct {
	*library.Project
	// Index is the index that a commit is being made from, or "" for the usual one.
	Index string

	ctx context.Context
	// history is curator's own store for the library.
	history *gitstore.Store
	trees   map[string]files
	err     error
}

// Open reads nothing yet.
func Open(ctx context.Context, p *library.Project, history *gitstore.Store) *Git {
	return &Git{Project: p, ctx: ctx, history: history, trees: map[string]files{"": {}}}
}

// Err returns the first failure.
func (g *Git) Err() error { return g.err }

func (g *Git) try(input []byte, args ...string) ([]byte, error) {
	cmd := gitstore.Command(g.ctx, append([]string{"-c", "log.showSignature=false", "-c", "log.follow=false"}, args...)...)
	cmd.Dir, cmd.Stdin = g.Top, bytes.NewReader(input)
	if g.Index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+g.Index)
	}
	return gitstore.Output(cmd)
}

func (g *Git) bytes(input []byte, args ...string) []byte {
	out, err := g.try(input, args...)
	g.err = cmp.Or(g.err, err)
	return out
}

func (g *Git) text(args ...string) string { return strings.TrimSpace(string(g.bytes(nil, args...))) }

// resolve returns the object that each revision names, or "" for one that names none.
func (g *Git) resolve(revisions ...string) []string {
	out := g.bytes([]byte(strings.Join(revisions, "\n")+"\n"), "cat-file", "--batch-check=%(objectname)")
	ids := make([]string, len(revisions))
	for i, line := range strings.Split(string(out), "\n") {
		if i < len(ids) && !strings.Contains(line, " ") {
			ids[i] = line
		}
	}
	return ids
}

// inProject turns a library path into the project's.
func (g *Git) inProject(file string) string { return g.Path + "/" + file }

// A Version is a file as the project stores it. The zero version is no file.
type Version struct {
	Mode gitstore.Mode
	ID   string
}

// conflict stands for a file that git cannot merge by itself. It is equal to no version.
var conflict = Version{ID: "conflict"}

// files go by library path.
type files map[string]Version

// filesOf lists the library in a commit. The commit "" has no files.
func (g *Git) filesOf(commit string) files {
	if _, isRead := g.trees[commit]; !isRead {
		g.trees[commit] = g.parse(g.bytes(nil, "ls-tree", "-r", "-z", commit, "--", g.Path), 2)
	}
	return g.trees[commit]
}

func (g *Git) staged() files {
	return g.parse(g.bytes(nil, "ls-files", "--stage", "-z", "--", g.Path), 1)
}

func (g *Git) parse(listing []byte, idField int) files {
	found := files{}
	for line := range strings.SplitSeq(string(listing), "\x00") {
		head, name, _ := strings.Cut(line, "\t")
		file, isInside := strings.CutPrefix(name, g.Path+"/")
		if fields := strings.Fields(head); isInside && len(fields) > idField {
			if mode, _ := strconv.ParseUint(fields[0], 8, 32); gitstore.Mode(mode) != gitstore.Gitlink {
				found[file] = Version{gitstore.Mode(mode), fields[idField]}
			}
		}
	}
	return found
}

// differing lists the paths at which two sets of files differ.
func differing(a, b files) []string {
	all := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
	return slices.DeleteFunc(all, func(file string) bool { return a[file] == b[file] })
}

// merged returns what git makes of a file when the change from base to theirs meets ours.
func (g *Git) merged(file, base, ours, theirs string) Version {
	b, o, t := g.filesOf(base)[file], g.filesOf(ours)[file], g.filesOf(theirs)[file]
	switch {
	case o == b:
		return t
	case t == b, t == o:
		return o
	}
	load := func(v Version) gitstore.File {
		if v.ID == "" {
			return gitstore.File{Path: file}
		}
		return gitstore.File{Path: file, Mode: v.Mode, ID: g.history.PutBlob(g.bytes(nil, "cat-file", "blob", v.ID))}
	}
	result, clean, err := g.history.MergeFile(g.ctx, load(b), load(o), load(t))
	if g.err = cmp.Or(g.err, err); !clean {
		return conflict
	}
	id := g.bytes(g.history.Blob(result.ID), "hash-object", "--stdin", "--no-filters")
	return Version{result.Mode, strings.TrimSpace(string(id))}
}

// Holds reports whether a file in curator's store is a version, once the project's filters have run on it.
func (g *Git) Holds(file gitstore.File, v Version) bool {
	return g.holds(file, func() []byte { return g.history.Blob(file.ID) }, v)
}

// HoldsBytes is [Git.Holds] for a file that must stay out of curator's store.
func (g *Git) HoldsBytes(file gitstore.File, data []byte, v Version) bool {
	return g.holds(file, func() []byte { return data }, v)
}

func (g *Git) holds(file gitstore.File, read func() []byte, v Version) bool {
	switch {
	case !file.Exists() || v.ID == "":
		return !file.Exists() && v.ID == ""
	case file.Mode != v.Mode && g.keepsModes():
		return false
	case file.ID.String() == v.ID:
		return true
	}
	filters := "--path=" + g.inProject(file.Path)
	if v.Mode == gitstore.Symlink {
		filters = "--no-filters"
	}
	return strings.TrimSpace(string(g.bytes(read(), "hash-object", "--stdin", filters))) == v.ID
}

func (g *Git) keepsModes() bool {
	out, _ := g.try(nil, "config", "--get-regexp", `^core\.(filemode|symlinks)$`, "^false$") // It fails for no match.
	return len(out) == 0
}

// CheckOut puts a version in curator's store, as git would write it to the disk.
func (g *Git) CheckOut(file string, v Version) gitstore.File {
	if v.ID == "" {
		return gitstore.File{Path: file}
	}
	args := []string{"cat-file", "--filters", "--path=" + g.inProject(file), v.ID}
	if v.Mode == gitstore.Symlink {
		args = []string{"cat-file", "blob", v.ID}
	}
	return gitstore.File{Path: file, Mode: v.Mode, ID: g.history.PutBlob(g.bytes(nil, args...))}
}

// Uncommitted lists the paths at which a tree in curator's store is not what the project's HEAD has.
func (g *Git) Uncommitted(tree gitstore.Tree) (paths []string) {
	head := maps.Clone(g.filesOf(g.resolve("HEAD")[0]))
	for file := range tree.Files("", nil) {
		if !g.Holds(file, head[file.Path]) {
			paths = append(paths, file.Path)
		}
		delete(head, file.Path)
	}
	// Curator tracks no key file, whatever the project does.
	return slices.DeleteFunc(slices.AppendSeq(paths, maps.Keys(head)), layout.IsKeyFile)
}

// Overwritten lists the library's files on disk that differ from a revision, unless that is "", and if asked those that
// are untracked or ignored. What git cannot tell is left out.
func (g *Git) Overwritten(revision string, untracked, ignored bool) (paths []string) {
	var listing []byte
	if revision != "" {
		listing, _ = g.try(nil, "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--end-of-options",
			revision, "--", g.Path)
	}
	if untracked {
		args := []string{"ls-files", "-z", "--others"}
		if !ignored {
			args = append(args, "--exclude-standard")
		}
		others, _ := g.try(nil, append(args, "--", g.Path)...)
		listing = append(listing, others...)
	}
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if file, isInside := strings.CutPrefix(name, g.Path+"/"); isInside {
			paths = append(paths, file)
		}
	}
	return paths
}

// Ignored lists the files and whole folders that the project ignores, unless it ignores the library itself.
func (g *Git) Ignored() (paths []string) {
	listing := g.bytes(nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", g.Path)
	for name := range strings.SplitSeq(string(listing), "\x00") {
		if file, isInside := strings.CutPrefix(strings.TrimSuffix(name, "/"), g.Path+"/"); isInside {
			paths = append(paths, file)
		}
	}
	return paths
}

// Unstage follows a repair. It takes what was displaced from some files out of the project's index, unless a merge
// needs it. What a person had staged is on disk again, and stays.
func (g *Git) Unstage(rules Rules, isWanted func(file string) bool) {
	at := g.Position()
	if at.Incoming != "" || at.Head == "" {
		return
	}
	var paths []string
	staged := g.staged()
	for _, file := range differing(g.filesOf(at.Head), staged) {
		if isWanted(file) && !g.Holds(rules.Approved.File(file), staged[file]) && !g.isOnDisk(file, staged[file]) {
			paths = append(paths, g.inProject(file))
		}
	}
	if len(paths) > 0 {
		g.bytes([]byte(strings.Join(paths, "\x00")), "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
}

func (g *Git) isOnDisk(file string, v Version) bool {
	id, _ := g.try(nil, "hash-object", "--", g.inProject(file)) // It fails for a missing file, which has no id.
	return strings.TrimSpace(string(id)) == v.ID
}

// DropGitlink takes out of the index the pointer that "git add" made of a nested repository. While it is there, git
// sees no file in the folder.
func (g *Git) DropGitlink() {
	entries := g.bytes(nil, "ls-files", "--stage", "-z", "--", g.Path)
	if bytes.HasPrefix(entries, []byte("160000 ")) && bytes.HasSuffix(entries, []byte("\t"+g.Path+"\x00")) {
		g.bytes(nil, "update-index", "--force-remove", "--", g.Path)
	}
}
