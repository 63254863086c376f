package console

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

const maxListedFiles = 500

var (
	errPrivate  = errors.New("files of this name hold keys or private data")
	errTooLarge = fmt.Errorf("the file is over %d MB", maxFileBytes>>20)
	errLinked   = errors.New("the skill is behind a link that the console does not follow")
)

// isPrivate reports whether a path has a name that keys, logins or databases go by, at any depth.
func isPrivate(file string) bool {
	const patterns = `.env .env.* .envrc *.env config.yaml auth.json auth.lock credentials credentials.json .git-credentials .netrc .npmrc
		*token.json *oauth*.json client_secret*.json webhook_subscriptions.json bws_cache.json mcp-tokens pairing .ssh .hub
		*.pem *.key *.p12 *.pfx id_rsa id_ed25519 id_ecdsa *.db *.db-wal *.db-shm *.sqlite *.sqlite3`
	for name := range strings.SplitSeq(strings.ToLower(file), "/") {
		for pattern := range strings.FieldsSeq(patterns) {
			if match, _ := path.Match(pattern, name); match {
				return true
			}
		}
	}
	return false
}

func skillURL(skill string) string {
	if !filepath.IsLocal(skill) {
		// The absolute path of an external skill would be cleaned away.
		return "/skills/" + url.PathEscape(skill)
	}
	return (&url.URL{Path: "/skills/" + skill}).EscapedPath()
}

func fileURL(skillURL, file string) string {
	if file == skillmd.FileName {
		return skillURL
	}
	return skillURL + "?file=" + url.QueryEscape(file)
}

// skillFolder reads one skill's files, and can reach nothing outside its folder.
type skillFolder struct{ *os.Root }

func openSkill(at library.Location, skill *library.Skill) (skillFolder, error) {
	dir, name := at.Dir, filepath.FromSlash(skill.Path)
	if filepath.IsAbs(name) {
		// Hermes's settings name this folder, unless a link led on from there.
		if target, err := filepath.EvalSymlinks(skill.Dir); err != nil || target != skill.Dir {
			return skillFolder{}, errLinked
		}
		dir, name = skill.Dir, "."
	}
	top, err := os.OpenRoot(dir)
	if err != nil {
		return skillFolder{}, err
	}
	defer top.Close()
	root, err := top.OpenRoot(name)
	if err != nil && skill.Origin == library.External {
		err = errLinked
	}
	return skillFolder{root}, err
}

// list returns the files that may be shown, SKILL.md first, and counts those that may not:
// links, dot-files and private files. Nested skills have their own pages.
func (f skillFolder) list() (files []string, withheld int) {
	_ = fs.WalkDir(f.FS(), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case file == ".":
			return err
		case err == nil && entry.IsDir() && f.isNestedSkill(file):
			return fs.SkipDir
		case err != nil, len(files) >= maxListedFiles &&
			file != skillmd.FileName, strings.HasPrefix(entry.Name(), "."), isPrivate(entry.Name()),
			entry.IsDir() && layout.Hidden(entry.Name(), false), !entry.IsDir() && !entry.Type().IsRegular():
			withheld++
			if entry.IsDir() {
				return fs.SkipDir
			}
		case file == skillmd.FileName:
			files = slices.Insert(files, 0, file)
		case !entry.IsDir():
			files = append(files, file)
		}
		return nil
	})
	return files, withheld
}

func (f skillFolder) isNestedSkill(dir string) bool {
	top, _, _ := strings.Cut(dir, "/")
	_, err := f.Lstat(path.Join(dir, skillmd.FileName))
	return err == nil && !layout.Hidden(top, true)
}

func (f skillFolder) read(file string) ([]byte, error) {
	info, err := f.Lstat(file)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errLinked
	case info.Size() > maxFileBytes:
		return nil, errTooLarge
	}
	return regular.ReadAtMost(func() (io.ReadCloser, error) { return f.Open(file) }, maxFileBytes)
}
