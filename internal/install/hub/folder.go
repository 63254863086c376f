package hub

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// maxEntries stops the walk of a folder that was named by mistake, such as a home folder.
const maxEntries = 200_000

func (c *Client) openFolder(named string, trust Trust) (*tree, error) {
	return c.trees.get(string(trust)+" "+named, func() (*tree, error) { return readFolder(named, trust) })
}

func readFolder(named string, trust Trust) (*tree, error) {
	top, err := filepath.EvalSymlinks(named)
	if info, statErr := os.Stat(top); err != nil || statErr != nil || !info.IsDir() {
		return nil, hint.Errorf("name a folder that holds a "+skillmd.FileName, "there is no such folder")
	}
	t := &tree{name: filepath.Base(named), trust: trust, close: func() {}}
	t.load = func(_ context.Context, entries []gitstore.File, use func(gitstore.File, []byte) error) error {
		for _, f := range entries {
			data, err := readEntry(filepath.Join(top, f.Path), f.Mode)
			if err == nil {
				err = use(f, data)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	err = fs.WalkDir(os.DirFS(top), ".", t.visit)
	t.sortEntries()
	return t, err
}

func (t *tree) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil || name == "." {
		return err
	}
	info, err := entry.Info()
	mode := gitstore.Regular
	switch {
	case err != nil:
		return err
	case len(t.entries) > maxEntries:
		return tooManyFiles()
	case entry.IsDir() && isClutter(entry.Name()):
		// Like a submodule, it is listed as left out and never read.
		t.entries = append(t.entries, gitstore.File{Path: name, Mode: gitstore.Gitlink})
		return fs.SkipDir
	case entry.IsDir() && entry.Name() == ".git":
		return fs.SkipDir
	case entry.IsDir() || entry.Name() == ".git":
		return nil
	case entry.Type() == fs.ModeSymlink:
		mode = gitstore.Symlink
	case !entry.Type().IsRegular():
		mode = gitstore.Gitlink
	case info.Mode()&0o100 != 0:
		mode = gitstore.Executable
	}
	t.entries = append(t.entries, gitstore.File{Path: name, Mode: mode})
	return nil
}

func readEntry(name string, mode gitstore.Mode) ([]byte, error) {
	if mode == gitstore.Symlink {
		target, err := os.Readlink(name)
		return []byte(filepath.ToSlash(target)), err
	}
	return regular.ReadStart(name, maxFileSize+1)
}

// shipped finds a folder of the installed Hermes, or returns "".
func shipped(home string, getenv func(string) string, variable, name string) string {
	places := []string{getenv(variable), filepath.Join(hermes.SharedRoot(home), "hermes-agent", name)}
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		program, err := exec.LookPath(filepath.Join(dir, "hermes"))
		if err != nil || !filepath.IsAbs(program) {
			continue
		}
		program, _ = filepath.EvalSymlinks(program)
		// A wheel unpacks the folder into its virtual environment; a checkout holds the environment.
		venv := filepath.Dir(filepath.Dir(program))
		if regular.Exists(filepath.Join(venv, "pyvenv.cfg")) {
			places = append(places, filepath.Join(venv, name))
		}
		if checkout := filepath.Dir(venv); regular.Exists(filepath.Join(checkout, "hermes_cli")) {
			places = append(places, filepath.Join(checkout, name))
		}
	}
	for _, dir := range places {
		if regular.Exists(dir) {
			return dir
		}
	}
	return ""
}

const officialDir = "optional-skills"

// openOfficial reads the installed Hermes, or else its repository: the package on PyPI has no optional skills.
func (c *Client) openOfficial(ctx context.Context, ref string) (t *tree, root string, err error) {
	if dir := shipped(c.home, c.getenv, "HERMES_OPTIONAL_SKILLS", officialDir); dir != "" && ref == "" {
		t, err = c.openFolder(dir, Builtin)
		return t, "", err
	}
	t, err = c.openGitHub(ctx, hermesRepository, ref)
	return t, officialDir, err
}

func (c *Client) openBundled() (*tree, error) {
	dir := BundledDir(c.home, c.getenv)
	if dir == "" {
		return nil, hint.Errorf("set HERMES_BUNDLED_SKILLS to the skills folder of your Hermes install",
			"cannot find the skills that ship with Hermes")
	}
	return c.openFolder(dir, Builtin)
}

// BundledDir returns the folder of the skills that ship with the Hermes of a home, or "".
func BundledDir(home string, getenv func(string) string) string {
	return shipped(home, getenv, "HERMES_BUNDLED_SKILLS", "skills")
}
