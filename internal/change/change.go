// Package change turns an intent and a tree into a new tree. It writes nothing to the library:
// hand the result to repo, which checks the invariants and lands it.
package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/text"
)

// Change is a tree and the header that its commit will have.
type Change struct {
	Header
	Tree gitstore.Tree
}

// Intent is a change that has not been built yet. It can be stored, and built later on another tree.
type Intent struct {
	// Action only applies Writes, unless its [Kind] archives or merges.
	Action Action `json:"action"`
	// Skills are the paths of the skills to archive, merge or write to.
	Skills []string `json:"skills"`
	Reason string   `json:"reason,omitempty"`

	// Into is the path of a merge's umbrella, which need not exist: see [UmbrellaPath].
	Into        string `json:"into,omitempty"`
	Description string `json:"description,omitempty"`
	Overview    string `json:"overview,omitempty"`

	// Kind is [Route] if it is empty.
	Kind MergeKind `json:"kind,omitempty"`
	// Routes say when to read a skill's text, by its path. The default is the start of its description.
	Routes map[string]string `json:"routes,omitempty"`
	// Plan and Conflicts refer to the blocks of the [Outline] that has this Basis.
	Plan      *Plan      `json:"plan,omitempty"`
	Conflicts []Conflict `json:"conflicts,omitempty"`
	Basis     string     `json:"basis,omitempty"`
	Evals     []Eval     `json:"evals,omitempty"`
	// JoinPlatforms lets skills merge that differ only in their platforms. A person must then consent.
	JoinPlatforms bool `json:"join_platforms,omitempty"`

	// Writes are applied first.
	Writes []Write   `json:"writes,omitempty"`
	Extra  []Trailer `json:"extra,omitempty"`
	// Bases are the files that the writes were made against. Only a stored intent has them.
	Bases []gitstore.File `json:"bases,omitempty"`
}

// Write sets or deletes one file.
type Write struct {
	Path string `json:"path"`
	Data []byte `json:"data,omitempty"`
	// Mode may be zero, for the mode that the file has, or that of a regular file.
	Mode   gitstore.Mode `json:"mode,omitempty"`
	Delete bool          `json:"delete,omitempty"`
}

// ModeOver returns the mode that the write gives a file, which need not exist.
func (w Write) ModeOver(old gitstore.File) gitstore.Mode {
	if old.IsRegular() {
		return cmp.Or(w.Mode, old.Mode)
	}
	return cmp.Or(w.Mode, gitstore.Regular)
}

// Subjects returns every skill that the intent is about: its skills and its umbrella.
func (in Intent) Subjects() []string {
	if in.Into == "" || slices.Contains(in.Skills, in.Into) {
		return in.Skills
	}
	return append(slices.Clone(in.Skills), in.Into)
}

// Builder holds what a build needs to know beyond the tree. Its functions may be nil.
// It is not safe for concurrent use.
type Builder struct {
	// Library is the library's folder on disk, for recognising paths that go through it.
	Library string
	Now     time.Time
	// Disabled says where each skill is disabled, by name.
	Disabled map[string][]string
	// MayEdit says why a skill's references must not be rewritten, or nil.
	MayEdit func(skill string) error
	// Untracked gives the SKILL.md of each skill that no tree holds, by path.
	Untracked func() map[string][]byte
	// Collides reports whether a move would hit files that git does not track.
	Collides func(Move) bool
	// HasUntracked reports whether a skill has files on disk that git does not track, and that it may need.
	HasUntracked func(skill string) bool

	index referenceIndex
}

// Build applies an intent to a tree.
func (b *Builder) Build(tree gitstore.Tree, in Intent) (Change, error) {
	c := Change{Header{Action: in.Action, Skills: in.Skills, Reason: in.Reason, Extra: in.Extra}, tree}
	c.Subject = Subject(in.Action, in.Skills, "")
	var err error
	if c.Tree, err = applyWrites(tree, in.Writes); err != nil {
		return c, err
	}
	switch kind := in.Action.Kind(); {
	case kind.Merges:
		err = b.merge(&c, in)
	case kind.Archives:
		err = b.archive(&c, in.Skills)
	}
	return c, err
}

// Subject returns the first line of a change's commit. Only a merge has an umbrella.
func Subject(action Action, skills []string, umbrella string) string {
	folders := map[string]int{path.Base(umbrella): 1}
	for _, skill := range skills {
		folders[path.Base(skill)]++
	}
	// Namesakes are told apart by their paths.
	name := func(skill string) string {
		if folders[path.Base(skill)] > 1 {
			return skill
		}
		return path.Base(skill)
	}
	names := make([]string, len(skills))
	for i, skill := range skills {
		names[i] = name(skill)
	}
	if umbrella != "" {
		umbrella = " into " + name(umbrella)
	}
	return string(action) + ": " + text.List(names, 3) + umbrella
}

func applyWrites(tree gitstore.Tree, writes []Write) (gitstore.Tree, error) {
	var deleted, written []gitstore.File
	for _, write := range writes {
		switch {
		case !gitstore.ValidPath(write.Path):
			return tree, fmt.Errorf("%q is not a path inside the library", write.Path)
		case write.Delete:
			deleted = append(deleted, gitstore.File{Path: write.Path})
		default:
			file := tree.Store().NewFile(write.Path, write.Data)
			file.Mode = write.ModeOver(tree.File(write.Path))
			written = append(written, file)
		}
	}
	tree = tree.With(deleted...)
	if blocked := obstacle(tree.With(removals(written)...), written); blocked != "" {
		return tree, fmt.Errorf("%s is in the way: a file and a folder cannot share a name", blocked)
	}
	return tree.With(written...), nil
}

func (b *Builder) archive(c *Change, skills []string) error {
	for _, skill := range skills {
		if err := requireLive(c.Tree, skill); err != nil {
			return err
		}
		move, archived, err := b.archiveOne(c.Tree, skill)
		if err != nil {
			return err
		}
		c.Tree, c.Moves = archived, append(c.Moves, move)
	}
	return nil
}

// archiveOne keeps the skill's path under the archive, with Hermes's time suffix if that is taken.
func (b *Builder) archiveOne(tree gitstore.Tree, skill string) (Move, gitstore.Tree, error) {
	files := OwnFiles(tree, skill)
	for attempt := range 100 {
		move := Move{skill, layout.ArchiveDir + "/" + skill}
		if attempt > 50 {
			move.To = layout.ArchiveDir + "/" + path.Base(skill)
		}
		if attempt > 0 {
			move.To += b.Now.UTC().Add(time.Duration(attempt-1) * time.Second).Format("-20060102150405")
		}
		if len(OwnFiles(tree, move.To)) > 0 || obstacle(tree, rebased(files, move)) != "" ||
			b.Collides != nil && b.Collides(move) {
			continue
		}
		// Among other archives, a folder's name could hide this skill or one of them.
		archived := moveSkill(tree, move)
		if Owner(archived, move.To) == move.To && len(OwnFiles(archived, move.To)) == len(files) {
			return move, archived, nil
		}
	}
	return Move{}, tree, hint.Errorf("see that "+layout.ArchiveDir+" is a plain folder",
		"found no free place in the archive for %s", skill)
}

func requireLive(tree gitstore.Tree, skill string) error {
	if Owner(tree, skill) != skill || skill == "" || layout.IsArchived(skill) {
		return hint.Errorf("if it is on disk, see why git ignores it: git check-ignore -v "+
			text.ShellWord(skill+"/SKILL.md"),
			"%s is not a skill that git tracks", skill)
	}
	return nil
}

// SetMark puts a mark on skills, or takes it off.
func SetMark(tree gitstore.Tree, skills []string, mark layout.Mark, on bool) Change {
	action := Action(mark.Verb())
	if !on {
		action = "un" + action
	}
	edits := make([]gitstore.File, len(skills))
	for i, skill := range skills {
		// Each mark has its own content, so that git never takes one for another renamed.
		edits[i].Path = mark.File(skill)
		if on {
			edits[i] = tree.Store().NewFile(edits[i].Path,
				[]byte(strings.TrimPrefix(edits[i].Path, layout.MarksDir+"/")+"\n"))
		}
	}
	return Change{Header{Action: action, Subject: Subject(action, skills, ""), Skills: skills}, tree.With(edits...)}
}
