package gitstore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"curator/internal/durable"
	"curator/internal/regular"
)

// Config holds settings by "section.key" or "section.Subsection.key". Only a subsection keeps its case.
type Config map[string]string

// LocalConfig reads the repository's own configuration file. It starts no process and follows no includes.
func (s *Store) LocalConfig() (Config, error) {
	path := filepath.Join(s.commonDir, "config")
	data, err := regular.ReadFile(path)
	if err != nil {
		return nil, err
	}
	parsed := config.New()
	if err := config.NewDecoder(bytes.NewReader(data)).Decode(parsed); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	values := Config{}
	for _, section := range parsed.Sections {
		for _, option := range section.Options {
			values[strings.ToLower(section.Name+"."+option.Key)] = option.Value
		}
		for _, sub := range section.Subsections {
			for _, option := range sub.Options {
				values[strings.ToLower(section.Name)+"."+sub.Name+"."+strings.ToLower(option.Key)] = option.Value
			}
		}
	}
	return values, nil
}

// Identities returns who git says the user is, and who it would say without the repository's own settings.
func (s *Store) Identities(ctx context.Context) (effective, outer Person, err error) {
	out, err := s.Git(ctx, "config", "-z", "--show-scope", "--get-regexp", `^user\.(name|email)$`)
	if err != nil && ExitCode(err) != 1 {
		return effective, outer, err
	}
	fields := strings.Split(string(out), "\x00")
	for i := 0; i+1 < len(fields); i += 2 {
		key, value, _ := strings.Cut(fields[i+1], "\n")
		effective.set(key, value)
		if fields[i] != "local" {
			outer.set(key, value)
		}
	}
	return effective, outer, nil
}

func (p *Person) set(key, value string) {
	if key == "user.name" {
		p.Name = value
	} else {
		p.Email = value
	}
}

// Pointer returns the git directory that the .git file in workTree points to, or "" if it is not such a file.
func Pointer(workTree string) string {
	data, _ := regular.ReadFile(filepath.Join(workTree, ".git"))
	target, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "gitdir:")
	if !ok {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(workTree); err == nil {
		workTree = resolved
	}
	return absoluteFrom(workTree, filepath.FromSlash(strings.TrimSpace(target)))
}

// DirOf returns where workTree has its git directory, if it has one.
func DirOf(workTree string) string { return cmp.Or(Pointer(workTree), filepath.Join(workTree, ".git")) }

// SetPointer writes the .git file. Its path is relative, so that it still leads there in a copy of both folders.
func SetPointer(workTree, gitDir string) error {
	workTree, workTreeErr := filepath.EvalSymlinks(workTree)
	gitDir, err := filepath.EvalSymlinks(gitDir)
	if err := errors.Join(workTreeErr, err); err != nil {
		return err
	}
	if relative, err := filepath.Rel(workTree, gitDir); err == nil {
		gitDir = relative
	}
	return durable.WriteFile(filepath.Join(workTree, ".git"), []byte("gitdir: "+filepath.ToSlash(gitDir)+"\n"), 0o644)
}
