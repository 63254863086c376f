package repo

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/links"
	"curator/internal/regular"
)

// Above returns the library that curator has written to and that a folder is, or lies in. It is nil if there is none.
// Only its folder and its git directory are set.
func Above(dir string) *Repo {
	inProject := library.ProjectLibraries(dir)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := gitstore.DirOf(dir)
		r := &Repo{Options: Options{Location: library.Location{Dir: dir}}, gitDir: gitDir}
		if slices.Contains(inProject, dir) {
			if r.Project = library.KnownProject(dir); r.Project != nil {
				r.gitDir = r.Project.HistoryDir()
				return r
			}
		}
		if regular.Exists(r.PrivateDir()) {
			return r
		}
	}
	return nil
}

// Links reads the record of how the library reaches the agents. With an error, the record is empty.
func (r *Repo) Links() (*links.Record, error) { return links.Read(r.Dir, r.PrivateDir()) }

// PlanLinks says what would bring the agents' links in step with the library, under a record.
// willBeOther, which may be nil, knows the skills of other libraries that have no history yet.
func (r *Repo) PlanLinks(record *links.Record, willBeOther func(dir string) bool) (*links.Plan, error) {
	var folders []string
	for _, a := range agent.All() {
		folders = append(folders, a.SkillsFolders(r.Home, os.Getenv)...)
	}
	return record.Plan(links.Input{
		UserHome: agent.UserHome(os.Getenv), Folders: folders, Load: r.loadForLinks,
		InOtherLibrary: func(dir string) bool { return Above(dir) != nil || willBeOther != nil && willBeOther(dir) },
	})
}

func (r *Repo) loadForLinks() (links.Skills, error) {
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	v, err := r.read(context.Background(), store, noRecords)
	if err != nil {
		return links.Skills{}, err
	}
	skills := links.Skills{Library: v.Library, Removed: map[string]string{}}
	for skill, removal := range v.State.Removed {
		skills.Removed[skill] = removal.Into
	}
	return skills, nil
}

// Share brings the links in step under the write lock, after an edit of their record. The edit may be nil.
func (r *Repo) Share(ctx context.Context, edit func(*links.Record)) error {
	return r.WithLock(ctx, StaleLockAge, func(*gitstore.Store) error { return r.followLinks(edit) })
}

// tryLinks ends every write, failed or not. It needs no journal: the next write makes the same comparison.
func (r *Repo) tryLinks() {
	if err := r.followLinks(nil); err != nil {
		r.Warn(err)
	}
}

func (r *Repo) followLinks(edit func(*links.Record)) error {
	record, err := r.Links()
	if err != nil {
		return err
	}
	if edit != nil {
		edit(record)
	}
	plan, err := r.PlanLinks(record, nil)
	if err != nil {
		return err
	}
	for _, skips := range links.Group(plan.News) {
		r.Warn(hint.Errorf(skips.Next(), "%s", skips))
	}
	err = plan.Apply()
	if hint.Of(err) != "" {
		return err
	}
	return hint.Run("fix the cause, then bring the agents' links in step with:", "doctor", "--fix").Wrap(err)
}

// isShareOfAnother reports whether a path is a link by which another library is shared with the agent that reads
// this one. Such a link belongs to this machine, and not in history.
func (r *Repo) isShareOfAnother(file string) bool {
	at := r.Abs(file)
	target, err := os.Readlink(at)
	if err != nil {
		return false
	}
	dir := regular.Resolve(filepath.Dir(at))
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	other := Above(filepath.Dir(target))
	if other == nil {
		return false
	}
	record, _ := other.Links()
	return record.Links[filepath.Join(dir, filepath.Base(at))].Ours
}
