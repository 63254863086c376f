package repo

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
)

const (
	// StateRefs is the prefix of each machine's state. A machine writes only its own, and reads them all.
	StateRefs = "refs/curator/state/"
	// StateFile holds the [State] in each such commit.
	StateFile = "state.json"
	// freshStateMessage, and the commit that the ref held before, are the message of a state that starts afresh.
	freshStateMessage = "state: afresh after "
)

// State is what curator remembers on one machine. Only methods of [Tx] change it, and it lands with the Tx.
type State struct {
	Format int `json:"format"`
	// Synced is the last live commit that Hermes's files and this state were brought in step with.
	Synced gitstore.ID `json:"synced"`
	// Built is the review branch as curator last built it.
	Built gitstore.ID `json:"built"`
	// Pruned is the live commit at which every proposal was last found current.
	Pruned gitstore.ID               `json:"pruned"`
	Skills map[string]library.Memory `json:"skills"`
	// Removed holds the latest archiving or merging of each skill, by its live path.
	Removed  map[string]Removal `json:"removed"`
	Declined []Declined         `json:"declined"`
	// Mirrored are the mark files that were copied to Hermes's records.
	Mirrored map[string]bool `json:"mirrored"`
	// HasInstalls reports whether any commit records an [Installation].
	HasInstalls bool `json:"has_installs,omitempty"`
	// Judged holds the skills that a model has seen, under keys that change when they do.
	Judged map[string]Judgement `json:"judged"`
}

// Judgement records that a model has considered a skill.
type Judgement struct {
	At time.Time `json:"at"`
}

// Removal records that a skill went to the archive.
type Removal struct {
	Archive string      `json:"archive"`
	Commit  gitstore.ID `json:"commit,omitzero"`
	// Into is the umbrella of a merge, Copy the skill's folder in it, and With all the merge's sources.
	Into string   `json:"into,omitempty"`
	Copy string   `json:"copy,omitempty"`
	With []string `json:"with,omitempty"`
	// Seen is where the skill was at the last look: archived, or active if the removal was undone.
	Seen hermes.State `json:"seen,omitempty"`
}

// LivePath returns where an archived skill lived. It returns a live path as it is.
func (s *State) LivePath(skill string) string {
	guess := layout.Unarchived(skill)
	if guess == skill || s.Removed[guess].Archive == skill {
		return guess
	}
	for live, removal := range s.Removed {
		if removal.Archive == skill && removal.Seen != hermes.Active {
			return live
		}
	}
	return guess
}

// Declined is a change that a person rejected or undid. It is not offered again until its skills change.
type Declined struct {
	Action change.Action `json:"action"`
	Into   string        `json:"into,omitempty"`
	// Skills maps each skill to its [change.Fingerprint] at the time.
	Skills map[string]gitstore.ID `json:"skills"`
	// Digest identifies an incoming change that was rejected: see [change.Hold].
	Digest gitstore.ID `json:"digest,omitzero"`
}

func (d Declined) stillApplies(tree gitstore.Tree) bool {
	for skill, fingerprint := range d.Skills {
		if change.HasSkill(tree, skill) && change.Fingerprint(tree, skill) != fingerprint {
			return false
		}
	}
	return true
}

func (d Declined) covers(in change.Intent) bool {
	shared := 0
	for _, skill := range in.Subjects() {
		if _, declined := d.Skills[skill]; declined || skill == d.Into {
			shared++
		}
	}
	if in.Action.Kind().Merges && d.Action.Kind().Merges {
		return shared >= 2
	}
	return in.Action == d.Action && shared > 0
}

// IsDeclined reports whether a person has refused this change to these skills as they are now.
// For a merge, it is enough that it brings two of the same skills together.
func (d *Draft) IsDeclined(in change.Intent) bool {
	refuses := func(declined Declined) bool { return declined.covers(in) && declined.stillApplies(d.Tree) }
	return slices.ContainsFunc(d.view.State.Declined, refuses) || slices.ContainsFunc(d.view.elsewhere, refuses)
}

// Decline remembers that a person does not want this change to these skills.
func (tx *Tx) Decline(action change.Action, skills []string, into string) {
	declined := Declined{Action: action, Into: into, Skills: map[string]gitstore.ID{}}
	for _, skill := range skills {
		if change.HasSkill(tx.Tree, skill) {
			declined.Skills[skill] = change.Fingerprint(tx.Tree, skill)
		}
	}
	tx.State.Declined = append(slices.DeleteFunc(tx.State.Declined, func(old Declined) bool {
		isSame := old.Action == action && old.Into == into && maps.Equal(old.Skills, declined.Skills)
		return isSame && old.Digest.IsZero()
	}), declined)
}

// NoteUse remembers that an agent used a skill today.
func (tx *Tx) NoteUse(skill string) {
	memory := tx.State.Skills[skill]
	memory.LastUsed = tx.Now.UTC().Truncate(24 * time.Hour)
	tx.State.Skills[skill] = memory
}

// NoteJudged remembers that a model has seen the skills under these keys. Earlier keys are dropped unless keep is set.
func (tx *Tx) NoteJudged(keys []string, keep bool) {
	earlier := tx.State.Judged
	if !keep {
		tx.State.Judged = map[string]Judgement{}
	}
	for _, key := range keys {
		tx.State.Judged[key] = Judgement{At: cmp.Or(earlier[key].At, tx.Now.UTC().Truncate(time.Second))}
	}
}

// NotePruned remembers that every proposal is current at the tip.
func (tx *Tx) NotePruned() { tx.State.Pruned = tx.Tip }

// SetReviewBranch moves the review branch, and remembers that curator built it.
func (tx *Tx) SetReviewBranch(tip gitstore.ID) {
	tx.State.Built = tip
	tx.SetRef(ReviewBranch, tip)
}

// readState reads this machine's state, and returns what all machines together know of each skill.
func (v *View) readState() (map[string]library.Memory, error) {
	v.State = &State{}
	own := StateRefs + v.machine()
	var others []*State
	for name, commit := range v.Store.Refs(StateRefs) {
		state := &State{}
		if err := v.readJSON(name, commit, StateFile, state); err != nil {
			return nil, err
		}
		if err := checkFormat(v.Store, state.Format); err != nil {
			return nil, err
		}
		if name == own {
			v.State, v.stateRef = state, commit
		} else {
			others = append(others, state)
		}
	}
	v.State.Format = formatVersion
	ensure(&v.State.Skills)
	ensure(&v.State.Removed)
	ensure(&v.State.Mirrored)
	ensure(&v.State.Judged)
	if err := v.readPrivateState(); err != nil {
		return nil, err
	}
	if len(others) == 0 {
		return v.State.Skills, nil
	}
	memory := maps.Clone(v.State.Skills)
	v.othersRemember = map[string][]library.Memory{}
	for _, other := range others {
		v.elsewhere = append(v.elsewhere, other.Declined...)
		for skill, theirs := range other.Skills {
			v.othersRemember[skill] = append(v.othersRemember[skill], theirs)
			ours := memory[skill]
			ours.LastUsed = hermes.Latest(ours.LastUsed, theirs.LastUsed, theirs.Recorded)
			ours.Revived = hermes.Latest(ours.Revived, theirs.Revived)
			memory[skill] = ours
		}
	}
	return memory, nil
}

func ensure[V any](m *map[string]V) {
	if *m == nil {
		*m = map[string]V{}
	}
}

func (v *View) readJSON(ref string, commit gitstore.ID, file string, into any) error {
	data := v.Store.TreeOf(commit).Read(file)
	if err := v.Store.Err(); err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return hint.Errorf("go back to its last good version with: git update-ref "+ref+" "+ref+"~",
			"cannot read %s in %s: %w", file, ref, err)
	}
	return nil
}

// commitFiles moves a bookkeeping ref to a commit of tree, unless that is what it holds.
func (tx *Tx) commitFiles(ref string, parent gitstore.ID, tree gitstore.Tree, message string) {
	if tree.ID() != tx.Store.Commit(parent).Tree {
		commit := gitstore.Commit{
			Tree: tree.ID(), Parents: []gitstore.ID{parent}, Author: Placeholder, Time: tx.Now, Message: message + "\n",
		}
		tx.refs = append(tx.refs, gitstore.RefUpdate{Name: ref, Old: parent, New: tx.Store.PutCommit(commit)})
	}
}

func (tx *Tx) saveState() error {
	tx.State.Declined = slices.DeleteFunc(tx.State.Declined, func(declined Declined) bool {
		return !declined.stillApplies(tx.Tree)
	})
	public, private := tx.splitState()
	startsAfresh, err := tx.storedStateNamesPrivate(private)
	data, marshalErr := json.Marshal(public)
	if err := cmp.Or(err, marshalErr, tx.savePrivateState(private), tx.keepUse()); err != nil {
		return err
	}
	ref, tree := StateRefs+tx.machine(), tx.Store.NewTree(tx.Store.NewFile(StateFile, data))
	if startsAfresh || tx.isRewritten {
		// A push sends the earlier states too, so the ref starts afresh.
		first := gitstore.Commit{Tree: tree.ID(), Author: Placeholder, Time: tx.Now}
		first.Message = freshStateMessage + tx.stateRef.String() + "\n"
		tx.SetRef(ref, tx.Store.PutCommit(first))
		return nil
	}
	tx.commitFiles(ref, tx.stateRef, tree, "state")
	return nil
}
