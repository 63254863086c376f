package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/links"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Draft is a line of commits in memory, each checked against the invariants.
// Only the draft of a [Tx] lands. Drafts of one view are not safe for concurrent use.
type Draft struct {
	// Tip is the latest commit, and Tree its tree.
	Tip  gitstore.ID
	Tree gitstore.Tree
	// Time is given to the next commit.
	Time time.Time

	view    *View
	author  gitstore.Person
	builder *change.Builder
	disk    *disk
	links   func() []link
	// sharing is how the library reached the agents before this draft.
	sharing func() (*links.Plan, error)
	// keys are the key files that its changes would have added.
	keys []gitstore.File
	// onCommit is told of each commit, if this draft will land.
	onCommit func(change.Landed)
	// onJoin is told of the commits after known, up to tip, that join a draft which will land.
	onJoin func(ctx context.Context, known, tip gitstore.ID) error
}

// Preview returns a draft on the live branch that never lands.
func (v *View) Preview() *Draft {
	d := &Draft{Tip: v.Head, Tree: v.Store.TreeOf(v.Head), Time: v.Now, view: v, author: Placeholder}
	d.disk = &disk{Location: v.Location, tree: d.Tree, config: v.config, blocked: map[string]error{}}
	d.links = sync.OnceValue(func() []link { return v.links(d.disk.tree) })
	d.sharing = sync.OnceValues(v.planSharing)
	d.builder = &change.Builder{
		Library:      v.Dir,
		Now:          v.Now,
		Disabled:     v.Settings.Disabled,
		MayEdit:      d.mayRewrite,
		Untracked:    sync.OnceValue(v.externalDocs),
		Collides:     d.disk.collides,
		HasUntracked: d.disk.needsUntracked,
	}
	return d
}

// Fork returns a copy of the draft that never lands, for trying changes out.
func (d *Draft) Fork() *Draft {
	fork := *d
	fork.onCommit, fork.onJoin = nil, nil
	return &fork
}

// Build turns an intent into a change of the draft's tree. It does not apply it.
func (d *Draft) Build(in change.Intent) (change.Change, error) {
	if err := d.view.checkNonePrivate(in.Subjects()); err != nil {
		return change.Change{}, err
	}
	for _, skill := range in.Subjects() {
		// A skill that is only staged is in no tree yet.
		if err := d.disk.blocked[skill]; err != nil && !change.HasSkill(d.Tree, skill) {
			return change.Change{}, err
		}
	}
	return d.builder.Build(d.Tree, in)
}

// BuildRevert builds the undoing of a landed change.
func (d *Draft) BuildRevert(ctx context.Context, target change.Landed) (change.Change, error) {
	// A commit from before curator may hold Hermes's files, which are never rewound.
	target.Before, target.After = WithoutHermesFiles(target.Before), WithoutHermesFiles(target.After)
	return d.builder.Revert(ctx, d.Tree, target, d.follow)
}

// BuildUnmerge builds the return of one source of a landed merge.
func (d *Draft) BuildUnmerge(ctx context.Context, merge change.Landed, source string) (change.Change, error) {
	return d.builder.Unmerge(ctx, d.Tree, merge, source, d.follow)
}

// Apply checks a change and commits it to the draft. A change with no actor is the caller's.
// It overrides the protections in permit, as far as the caller may.
func (d *Draft) Apply(c change.Change, permit library.Protection) (change.Landed, error) {
	c.Header = d.attribute(c.Header)
	keys := d.withholdKeys(&c)
	if err := d.check(c, permit); err != nil {
		return change.Landed{}, err
	}
	d.keys = slices.Concat(d.keys, keys)
	return d.commit(c), nil
}

func (d *Draft) attribute(h change.Header) change.Header {
	if who := d.view.Caller; h.Actor == "" && who.Agent {
		h.Actor, h.Session = change.Agent, cmp.Or(h.Session, who.Session)
	}
	h.Actor = cmp.Or(h.Actor, change.User)
	return h
}

func (d *Draft) commit(c change.Change, otherParents ...gitstore.ID) change.Landed {
	if c.ID == "" {
		c.ID = change.NewID()
	}
	parents := append([]gitstore.ID{d.Tip}, otherParents...)
	commit := gitstore.Commit{Tree: c.Tree.ID(), Parents: parents, Author: d.author, Time: d.Time, Message: c.Message()}
	return d.advance(c, d.view.Store.PutCommit(commit))
}

func (d *Draft) advance(c change.Change, commit gitstore.ID) change.Landed {
	landed := change.Landed{Header: c.Header, Commit: commit, Before: d.Tree, After: c.Tree}
	d.Tip, d.Tree = commit, c.Tree
	if d.onCommit != nil {
		d.onCommit(landed)
	}
	return landed
}

// follow finds a skill's folder through any archiving and merging since.
func (d *Draft) follow(skill string) string {
	inner := ""
	for range len(d.view.State.Removed) {
		removal, removed := d.view.State.Removed[skill]
		if !removed || change.HasSkill(d.Tree, skill) {
			break
		}
		if removal.Into == "" {
			return removal.Archive + inner
		}
		skill, inner = removal.Into, removal.Copy[min(len(removal.Into), len(removal.Copy)):]+inner
	}
	return skill + inner
}

// mayRewrite says why a merge must not respell the references in a skill.
func (d *Draft) mayRewrite(path string) error {
	if skill := d.view.Library.At(path); skill != nil {
		return cmp.Or(skill.Check(library.AgainstRunEdit), d.disk.blocked[path])
	}
	return nil
}

func (v *View) externalDocs() map[string][]byte {
	docs := map[string][]byte{}
	for _, skill := range v.Library.Skills {
		if (skill.Origin == library.External || skill.Private) && skill.Problem == nil {
			docs[skill.Path], _ = regular.ReadFile(filepath.Join(skill.Dir, skillmd.FileName))
		}
	}
	return docs
}
