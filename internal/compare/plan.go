package compare

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// noSkill is the revision that stands for working without the skill.
const noSkill = "none"

// subject is the skill under test.
type subject struct {
	view *repo.View
	// live is where it lives or lived, and dir where it is now: there, or in the archive.
	live, dir string
	// disk is the live branch with the edits that are not committed yet.
	disk gitstore.Tree
}

// NewPlan picks the two versions of a skill, and its evals. B is the second revision, or else the skill as it is now.
// A is the first revision, or else the last version that differs from B.
// A skill that was merged is followed to its umbrella.
func NewPlan(ctx context.Context, v *repo.View, name string, revisions []string, runs int) (Plan, error) {
	s, err := findSubject(ctx, v, name)
	if err != nil {
		return Plan{}, err
	}
	var a, b Version
	if len(revisions) > 1 {
		b, err = s.at(ctx, revisions[1])
	} else {
		b, err = s.now(ctx)
	}
	if err != nil {
		return Plan{}, err
	}
	if len(revisions) > 0 {
		a, err = s.at(ctx, revisions[0])
	} else {
		a, err = s.before(ctx, b)
	}
	if err != nil {
		return Plan{}, err
	}
	if a.sameAs(b) {
		return Plan{}, hint.Run("see its changes with:", "log", s.live).Errorf(
			"%s is the same in both versions", s.live)
	}
	// The newest evals judge both versions.
	for _, holder := range []Version{{Skill: s.dir, tree: s.disk}, b, a} {
		if holder.read(evalsFile) != nil {
			evals, err := readEvals(holder)
			return Plan{Versions: [2]Version{a, b}, Runs: runs, evals: evals}, err
		}
	}
	return Plan{}, hint.Errorf("create it, as "+evalsForm,
		"%s has no evals: there is no %s", s.live, v.Abs(path.Join(s.dir, evalsFile)))
}

func findSubject(ctx context.Context, v *repo.View, name string) (subject, error) {
	skill, err := v.Library.Find(name)
	if err != nil && len(v.Match(v.Library.Skills, name)) == 0 {
		skill, err = findArchived(v, name, err)
	}
	if err != nil {
		return subject{}, err
	}
	if skill.Origin == library.External {
		return subject{}, hint.Errorf("copy it into the library to give it one",
			"%s is external, so it has no history here", skill.Path)
	}
	if v.Head.IsZero() {
		return subject{}, hint.Run("start one with:", "init").Errorf("%s has no history yet", v.Dir)
	}
	disk, err := v.OnDisk(ctx)
	return subject{v, v.State.LivePath(skill.Path), skill.Path, disk}, err
}

func findArchived(v *repo.View, name string, unknown error) (*library.Skill, error) {
	found := v.Match(v.Library.Archived(), name)
	for _, skill := range v.Library.Archived() {
		if v.State.LivePath(skill.Path) == v.Relative(name) && !slices.Contains(found, skill) {
			found = append(found, skill)
		}
	}
	switch len(found) {
	case 0:
		return nil, unknown
	case 1:
		return found[0], nil
	}
	return nil, &library.AmbiguousError{Name: name, Paths: library.Paths(found)}
}

func (s subject) now(ctx context.Context) (Version, error) {
	holder, err := s.holder(ctx, s.view.Head, s.disk)
	holder = cmp.Or(holder, s.dir)
	version := Version{Label: "now", Skill: holder, tree: s.disk}
	if !version.sameAs(Version{Skill: holder, tree: s.view.Store.TreeOf(s.view.Head)}) {
		version.Label = "now, with edits that are not committed"
	}
	return version, err
}

func (s subject) at(ctx context.Context, revision string) (Version, error) {
	if revision == noSkill {
		return Version{Label: "without the skill"}, nil
	}
	commit, err := s.resolve(ctx, revision)
	if err != nil {
		return Version{}, err
	}
	holder, err := s.holder(ctx, commit, s.view.Store.TreeOf(commit))
	if holder == "" && err == nil {
		return Version{}, hint.Errorf("to compare with having no skill, write "+noSkill,
			"%s was not in the library at %s", s.live, revision)
	}
	return s.committed(s.view.Store.Commit(commit), holder), err
}

// resolve also takes a proposal's id, so that a change can be tested before it is accepted.
func (s subject) resolve(ctx context.Context, revision string) (gitstore.ID, error) {
	for _, p := range s.view.Queue {
		if len(revision) >= 4 && strings.HasPrefix(p.ID, revision) && !p.Commit.IsZero() {
			return p.Commit, nil
		}
	}
	return history.At(ctx, s.view, revision)
}

func (s subject) committed(commit gitstore.Commit, skill string) Version {
	c := change.Load(s.view.Store, commit.ID)
	id := c.ShownID()
	if slices.ContainsFunc(s.view.Queue, func(p change.Proposal) bool { return p.Commit == commit.ID }) {
		id = c.ID
	}
	return Version{Label: id + " " + c.Subject, Skill: skill, tree: s.view.Store.Tree(commit.Tree)}
}

// before returns the newest committed version of the skill itself that differs from b.
func (s subject) before(ctx context.Context, b Version) (Version, error) {
	commits, err := s.view.Store.Log(ctx, "--topo-order", s.view.Head.String(), "--", s.live)
	if err != nil {
		return Version{}, err
	}
	for _, commit := range commits {
		v := Version{Skill: s.live, tree: s.view.Store.Tree(commit.Tree)}
		if change.HasSkill(v.tree, s.live) && !v.sameAs(b) {
			return s.committed(commit, s.live), nil
		}
	}
	command := "curator compare " + text.ShellWord(s.live) + " " + noSkill
	return Version{}, hint.Errorf("to compare it with having no skill, run: "+command,
		"%s has only one version", s.live)
}

// holder returns the live skill in which an agent would find the subject: itself, the umbrella that it
// went into, or "".
func (s subject) holder(ctx context.Context, commit gitstore.ID, tree gitstore.Tree) (string, error) {
	seen := map[string]bool{"": true}
	for skill := s.live; !seen[skill]; {
		if change.HasSkill(tree, skill) {
			return skill, nil
		}
		seen[skill] = true
		last, err := s.view.Store.Log(ctx, "--full-history", "--no-merges", "--topo-order", "--no-renames",
			"--diff-filter=D", "--no-patch", "--max-count=1", commit.String(), "--", path.Join(skill, skillmd.FileName))
		if err != nil || len(last) == 0 {
			return "", err
		}
		if header := change.ParseHeader(last[0]); header.MergesAway() {
			skill = header.Into
		}
	}
	return "", nil
}
