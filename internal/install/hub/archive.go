package hub

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/regular"
)

var archiveEndings = []string{".zip", ".skill", ".tar.gz", ".tgz"}

func archiveEnding(name string) string {
	for _, ending := range archiveEndings {
		if strings.HasSuffix(strings.ToLower(name), ending) {
			return ending
		}
	}
	return ""
}

func isArchiveName(name string) bool { return archiveEnding(name) != "" }

// openArchive reads the archive at a path or a URL.
func (c *Client) openArchive(ctx context.Context, address, ref string) (*tree, error) {
	if ref != "" {
		return nil, errNoRevisions
	}
	return c.trees.get(address, func() (*tree, error) {
		data, name, err := c.readArchive(ctx, address)
		if err != nil {
			return nil, err
		}
		t, err := unpack(data)
		if err == nil {
			t.name = name[:len(name)-len(archiveEnding(name))]
		}
		return t, err
	})
}

func (c *Client) readArchive(ctx context.Context, address string) (data []byte, name string, err error) {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		data, _, err = c.visit().get(ctx, address, maxArchiveSize)
		return data, path.Base(parsed.Path), err
	}
	data, err = regular.ReadStart(address, maxArchiveSize+1)
	if len(data) > maxArchiveSize {
		err = tooLarge("the archive", maxArchiveSize)
	}
	return data, filepath.Base(address), err
}

// addArchive fills b from the archive of one skill, which has its files at the top or in one folder.
func (b *Bundle) addArchive(ctx context.Context, data []byte) error {
	t, err := unpack(data)
	if err != nil {
		return err
	}
	p, dir := place{tree: t}, "."
	if found := p.outermost(p.manifests("")); len(found) == 1 {
		dir = path.Dir(found[0].Path)
	}
	return copier{tree: t, bundle: b}.folder(ctx, dir, "")
}

// unpacker believes none of the sizes that an archive states.
type unpacker struct {
	tree          *tree
	members, size int
}

// unpack reads a ZIP or gzipped tar file into memory. Nothing of it touches the disk.
func unpack(data []byte) (*tree, error) {
	u := &unpacker{tree: &tree{trust: Community, close: func() {}}}
	// Every file is kept, so there is never one to load.
	u.tree.load = func(context.Context, []gitstore.File, func(gitstore.File, []byte) error) error {
		return fs.ErrNotExist
	}
	read := u.zip
	if bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		read = u.tar
	}
	err := read(data)
	if err != nil && hint.Of(err) == "" {
		err = hint.Errorf(refusedHint, "it is not a usable ZIP or tar.gz file: %w", err)
	}
	u.tree.sortEntries()
	return u.tree, err
}

func (u *unpacker) zip(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	for _, member := range archive.File {
		if err := u.add(member.Name, member.Mode(), member.Open); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) tar(data []byte) error {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	// What is skipped is unpacked too.
	limited := &io.LimitedReader{R: plain, N: maxUnpackedSize}
	archive := tar.NewReader(limited)
	for err == nil {
		var header *tar.Header
		if header, err = archive.Next(); err != nil || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		mode, content := header.FileInfo().Mode(), io.Reader(archive)
		switch header.Typeflag {
		case tar.TypeSymlink:
			content = strings.NewReader(header.Linkname)
		case tar.TypeLink:
			// A hard link names its file from the top.
			up := strings.Repeat("../", strings.Count(path.Clean(header.Name), "/"))
			mode, content = fs.ModeSymlink, strings.NewReader(up+header.Linkname)
		}
		err = u.add(header.Name, mode, func() (io.ReadCloser, error) { return io.NopCloser(content), nil })
	}
	switch {
	case limited.N == 0:
		return tooLarge("the unpacked archive", maxUnpackedSize)
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (u *unpacker) add(written string, mode fs.FileMode, open func() (io.ReadCloser, error)) error {
	// Some tools on Windows write its separators.
	name := strings.ReplaceAll(written, `\`, "/")
	u.members++
	switch {
	case path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), ".."):
		return hint.Errorf(refusedHint, "the path %q is not safe", written)
	case u.members > maxMembers:
		return hint.Errorf(refusedHint, "the archive is over the limit of %d entries", maxMembers)
	case mode.IsDir() || strings.HasSuffix(name, "/"):
		return nil
	}
	f := gitstore.File{Path: path.Clean(name), Mode: gitstore.Regular}
	switch {
	case mode&fs.ModeSymlink != 0:
		f.Mode = gitstore.Symlink
	case !mode.IsRegular():
		f.Mode = gitstore.Gitlink
	case mode&0o100 != 0:
		f.Mode = gitstore.Executable
	}
	// One byte more than a file may have, so that its skill is refused and no other.
	content, err := regular.ReadAtMost(open, maxFileSize+1)
	u.size += len(content)
	_, isRepeated := u.tree.kept.Swap(f.Path, content)
	switch {
	case err != nil:
		return hint.Errorf(refusedHint, "cannot unpack %q: %w", written, err)
	case u.size > maxUnpackedSize:
		return tooLarge("the unpacked archive", maxUnpackedSize)
	case isRepeated:
		return hint.Errorf(refusedHint, "the archive holds %q twice", f.Path)
	}
	u.tree.entries = append(u.tree.entries, f)
	return nil
}
