package hub

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
)

// maxLinks is how many links may lie between a skill and one of its files.
const maxLinks = 8

func (t *tree) sortEntries() {
	slices.SortFunc(t.entries, func(a, b gitstore.File) int { return strings.Compare(a.Path, b.Path) })
}

func (t *tree) seek(name string) (int, bool) {
	return slices.BinarySearchFunc(t.entries, name, func(f gitstore.File, name string) int {
		return strings.Compare(f.Path, name)
	})
}

func (t *tree) file(name string) (gitstore.File, bool) {
	i, found := t.seek(name)
	if !found {
		return gitstore.File{}, false
	}
	return t.entries[i], true
}

// under returns the entries in a folder, which is "." for the top.
func (t *tree) under(dir string) []gitstore.File {
	if dir == "." {
		return t.entries
	}
	start, _ := t.seek(dir + "/")
	end, _ := t.seek(dir + string('/'+1))
	return t.entries[start:end]
}

func (t *tree) has(name string) bool {
	_, isFile := t.file(name)
	return isFile || len(t.under(name)) > 0
}

// read calls use with the bytes of each entry, in order.
func (t *tree) read(ctx context.Context, entries []gitstore.File, use func(gitstore.File, []byte) error) error {
	for i, f := range entries {
		data, isKept := t.kept.Load(f.Path)
		if !isKept {
			return t.load(ctx, entries[i:], use)
		}
		if err := use(f, data.([]byte)); err != nil {
			return err
		}
	}
	return nil
}

// readAhead reads many files in one go, as far as memory allows. A failure shows when the file is really read.
func (t *tree) readAhead(ctx context.Context, entries []gitstore.File) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(f gitstore.File) bool {
		_, isKept := t.kept.Load(f.Path)
		return isKept || f.Mode == gitstore.Gitlink
	})
	if len(entries) == 0 || t.git == nil {
		return
	}
	size := 0
	_ = t.load(ctx, entries, func(f gitstore.File, data []byte) error {
		t.kept.Store(f.Path, data)
		size += len(data)
		if size > maxUnpackedSize {
			return errors.New("enough")
		}
		return nil
	})
}

func (t *tree) target(ctx context.Context, link gitstore.File) (target string, err error) {
	err = t.read(ctx, []gitstore.File{link}, func(_ gitstore.File, data []byte) error {
		target = text.Cut(string(data), 512)
		return nil
	})
	return target, err
}

// resolve follows the links in a path. It returns "" if the path leaves the tree, loops, or leads to nothing.
func (t *tree) resolve(ctx context.Context, name string) (string, error) {
	done, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(done, rest[0])
		rest = rest[1:]
		f, _ := t.file(next)
		if next == ".." || !t.has(next) || hops > maxLinks {
			return "", nil
		}
		if f.Mode != gitstore.Symlink {
			done = next
			continue
		}
		target, err := t.target(ctx, f)
		if err != nil || path.IsAbs(target) {
			return "", err
		}
		rest, hops = append(strings.Split(target, "/"), rest...), hops+1
	}
	return done, nil
}

// copier puts a tree's files in a bundle, each link as a copy of what it leads to in the same tree.
type copier struct {
	*tree
	bundle *Bundle
	links  int
	// outer, if set, finds a link that leaves the tree in a larger one.
	outer func(link string) (*tree, string)
}

func (c copier) folder(ctx context.Context, from, to string) error {
	var files, links []gitstore.File
	place := func(f gitstore.File) string {
		name, _ := within(f.Path, from)
		return strings.TrimPrefix(to+"/", "/") + name
	}
	entries := c.under(from)
	if len(entries)+len(c.bundle.Files)+len(c.bundle.LeftOut) > maxFiles {
		return tooManyFiles()
	}
	for _, f := range entries {
		switch {
		case f.Mode == gitstore.Gitlink || f.Mode == gitstore.Symlink && isClutter(place(f)):
			c.bundle.LeftOut = append(c.bundle.LeftOut, place(f))
		case f.Mode == gitstore.Symlink:
			links = append(links, f)
		default:
			files = append(files, f)
		}
	}
	err := c.read(ctx, files, func(f gitstore.File, data []byte) error {
		return c.bundle.add(File{place(f), data, f.Mode == gitstore.Executable})
	})
	for _, link := range links {
		if err == nil {
			err = c.link(ctx, link, place(link))
		}
	}
	return err
}

func (c copier) link(ctx context.Context, link gitstore.File, to string) error {
	written, err := c.target(ctx, link)
	if err != nil {
		return err
	}
	at := link.Path
	target, err := c.resolve(ctx, at)
	if err == nil && target == "" && c.outer != nil {
		if outer, there := c.outer(at); outer.hasLink(ctx, there, written) {
			c.tree, c.outer, at = outer, nil, there
			target, err = c.resolve(ctx, at)
		}
	}
	_, isLoop := within(at, target)
	c.links++
	if err != nil || target == "" || isLoop || c.links > maxLinks {
		return cmp.Or(err, hint.Errorf(refusedHint,
			"%q is a link to %q, which is no other file or folder of its source", to, written))
	}
	f, isFile := c.file(target)
	switch {
	case isClutter(target) || f.Mode == gitstore.Gitlink:
		c.bundle.LeftOut = append(c.bundle.LeftOut, to)
		return nil
	case !isFile:
		return c.folder(ctx, target, to)
	}
	return c.read(ctx, []gitstore.File{f}, func(f gitstore.File, data []byte) error {
		return c.bundle.add(File{to, data, f.Mode == gitstore.Executable})
	})
}

// hasLink reports whether a tree, which may be nil, has just this link.
func (t *tree) hasLink(ctx context.Context, name, target string) bool {
	if t == nil {
		return false
	}
	f, _ := t.file(name)
	if f.Mode != gitstore.Symlink {
		return false
	}
	there, err := t.target(ctx, f)
	return err == nil && there == target
}

// committed finds a file of this machine in the last commit of the repository that holds it. A link in a folder may
// lead only to what was committed beside it, and never to the person's own files.
func (c *Client) committed(ctx context.Context, file string) (*tree, string) {
	top, inside, _ := strings.Cut(inRepository("", filepath.Dir(file), filepath.Base(file)), "#")
	t, err := c.openRepository(ctx, top, "")
	if err != nil {
		return nil, ""
	}
	return t, inside
}
