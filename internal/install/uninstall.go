package install

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/npxlock"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// Uninstall moves installed skills, with their local edits, to the archive: one commit each, and all or none.
// Force goes ahead even if a cron job uses one.
func Uninstall(ctx context.Context, r *repo.Repo, names []string, force bool) (landed []change.Landed, err error) {
	var permit library.Protection
	if force {
		permit = library.ByCron
	}
	err = r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		installed, err := records.Installations(ctx, tx.Library, tx.Store, tx.Head)
		if err != nil {
			return err
		}
		skills, err := tx.Library.FindAll(names)
		if err != nil {
			return err
		}
		for _, skill := range skills {
			in, ok := installed[skill.Path]
			if skill.IsNpxLink() {
				return npxRemove(skill).Errorf("%s is a link to a skill that npx skills keeps elsewhere", skill.Path)
			}
			mark := layout.SourceFile(skill.Path)
			if !ok && skill.Origin == library.Hub && (skill.OriginIsSynced || tx.Library.Marks[mark]) {
				// It was installed on another machine, which alone knows its source.
				in, ok = records.Installation{Path: skill.Path}, true
			}
			if !ok || in.Kind == records.BundledSource {
				return notInstalled(skill, installed, hint.Run("to put it away, run:", "archive", skill.Path))
			}
			// The skills that came inside it go with it. Those written here since stay.
			nested := slices.DeleteFunc(change.Nested(tx.Tree, in.Path), func(inner string) bool {
				return !slices.Contains(in.Files, strings.TrimPrefix(inner, in.Path+"/")+"/"+skillmd.FileName)
			})
			// Another tool's record may hold a password.
			in.Identifier = hub.Source{ID: in.Identifier}.String()
			c, err := tx.Build(change.Intent{
				Action: change.Uninstall, Skills: append([]string{in.Path}, nested...), Extra: in.Trailers(),
			})
			if err != nil {
				return err
			}
			c.Tree = c.Tree.With(gitstore.File{Path: mark})
			done, err := tx.Apply(c, permit)
			if err != nil {
				return err
			}
			landed = append(landed, done)
			if skill.Npx != nil {
				tx.Warn(npxRemove(skill).Errorf("npx skills still lists %s, and may bring it back", skill.Path))
			}
		}
		return nil
	})
	return landed, err
}

func npxRemove(skill *library.Skill) hint.Hint {
	words := []string{"npx", "skills", "remove", skill.Npx.Name}
	if filepath.Base(skill.Npx.File) == npxlock.UserFile {
		words = append(words, "--global")
	}
	return hint.Say("remove it there with: " + text.ShellWords(words))
}

func notInstalled(skill *library.Skill, installed map[string]records.Installation, next hint.Hint) error {
	for outer, in := range installed {
		if strings.HasPrefix(skill.Path, outer+"/") && in.Kind != records.BundledSource {
			return hint.Errorf("name that skill instead", "%s is part of %s", skill.Path, outer)
		}
	}
	return next.Errorf("%s was not installed from a source: its origin is %s", skill.Path, skill.Origin)
}
