package repo

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/secrets"
)

const (
	queueRef  = "refs/curator/proposals"
	queueFile = "queue.json"
)

// Care is how deliberately a proposal must be accepted.
type Care string

// The degrees of care.
const (
	// Routine proposals land with run --yes.
	Routine Care = ""
	// Flagged proposals failed a check. They land with accept, also with --all.
	Flagged Care = "flagged"
	// OneByOne proposals land only when accepted by their id.
	OneByOne Care = "one-by-one"
)

// Proposal is a change that waits for a person. Its intent is stored beside it, so that listing stays cheap.
type Proposal struct {
	ID      string        `json:"id"`
	Action  change.Action `json:"action"`
	Actor   change.Actor  `json:"actor"`
	Session string        `json:"session,omitempty"`
	Tool    string        `json:"tool,omitempty"`
	Run     string        `json:"run,omitempty"`
	Skills  []string      `json:"skills"`
	Into    string        `json:"into,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Created time.Time     `json:"created"`

	// Why says why it waits.
	Why  string `json:"why,omitempty"`
	Care Care   `json:"care,omitempty"`
	// OverPin and OverLock say that it changes a pinned or a locked skill, which accepting it allows.
	OverPin  bool `json:"over_pin,omitempty"`
	OverLock bool `json:"over_lock,omitempty"`
	// Lasting proposals hold work that exists nowhere else, and never go out of date.
	Lasting bool `json:"lasting,omitempty"`
	// IdleSince is set on an idle archive, which any later use outdates.
	IdleSince time.Time `json:"idle_since,omitzero"`
	// Hold is set on a change that came in by sync.
	Hold *Hold `json:"hold,omitempty"`

	// Inputs maps each skill to its [change.Fingerprint] when the proposal was made.
	Inputs map[string]gitstore.ID `json:"inputs"`
	// Commit is its commit on the review branch, as last built.
	Commit gitstore.ID `json:"commit,omitzero"`
	// Intent is the blob that holds its intent.
	Intent gitstore.ID `json:"intent"`
}

type storedIntent struct {
	change.Intent
	// Bases are the files that the writes were made against.
	Bases []gitstore.File `json:"bases,omitempty"`
}

func (v *View) readQueue() error {
	v.queueRef = v.Store.Ref(queueRef)
	if v.queueRef.IsZero() {
		return nil
	}
	return v.readJSON(queueRef, v.queueRef, queueFile, &v.Queue)
}

// Enqueue adds a proposal for an intent, taking its skills from the intent and their content from the tip.
func (tx *Tx) Enqueue(p Proposal, in change.Intent) (Proposal, error) {
	in.Reason = secrets.Mask(in.Reason)
	stored := storedIntent{Intent: in}
	for _, write := range in.Writes {
		stored.Bases = append(stored.Bases, tx.Tree.File(write.Path))
	}
	data, err := json.Marshal(stored)
	if err != nil {
		return p, err
	}
	p.ID, p.Created, p.Intent = change.NewID(), tx.Now.UTC().Truncate(time.Second), tx.Store.PutBlob(data)
	p.Action, p.Into, p.Reason = in.Action, in.Into, in.Reason
	p.Skills = slices.DeleteFunc(slices.Clone(in.Skills), func(skill string) bool { return skill == in.Into })
	p.Inputs = map[string]gitstore.ID{}
	for _, skill := range in.Subjects() {
		p.Inputs[skill] = change.Fingerprint(tx.Tree, skill)
	}
	tx.Queue = append(tx.Queue, p)
	return p, nil
}

// Dequeue removes a proposal. The history of the queue's ref still has it.
func (tx *Tx) Dequeue(id string) {
	tx.Queue = slices.DeleteFunc(tx.Queue, func(p Proposal) bool { return p.ID == id })
}

// Intent returns what a proposal would do to the draft's tree. Its writes are merged with any later edits to their files.
func (d *Draft) Intent(ctx context.Context, p Proposal) (change.Intent, error) {
	store := d.view.Store
	var stored storedIntent
	if err := json.Unmarshal(store.Blob(p.Intent), &stored); err != nil {
		return change.Intent{}, hint.Errorf("drop it with: curator reject "+p.ID, "cannot read proposal %s: %w", p.ID, err)
	}
	for i, base := range stored.Bases {
		write, now := &stored.Writes[i], d.Tree.File(base.Path)
		if now.Same(base) {
			continue
		}
		proposed := gitstore.File{Path: base.Path}
		if !write.Delete {
			proposed = store.NewFile(base.Path, write.Data)
			proposed.Mode = write.ModeOver(base)
		}
		merged, clean, err := store.MergeFile(ctx, base, now, proposed)
		if err != nil {
			return change.Intent{}, err
		}
		if !clean {
			return change.Intent{}, hint.Errorf("see it with: curator show "+p.ID+", and make the edit by hand",
				"%s has changed since proposal %s was made, and the two conflict", base.Path, p.ID)
		}
		*write = change.Write{Path: base.Path, Data: store.Blob(merged.ID), Mode: merged.Mode, Delete: !merged.Exists()}
	}
	return stored.Intent, nil
}

// carryQueue keeps proposals, and refusals, current across the edits that a merge, or its undoing, makes to other skills.
// Without it, accepting one merge would outdate every proposal whose skill mentions a source.
func (tx *Tx) carryQueue(c change.Landed) {
	if c.Into == "" || len(tx.Queue)+len(tx.State.Declined) == 0 {
		return
	}
	for _, skill := range change.Touched(c.Before, c.After) {
		if !change.HasSkill(c.After, skill) || skill != c.Into && !change.HasSkill(c.Before, skill) {
			continue
		}
		was, is := change.Fingerprint(c.Before, skill), change.Fingerprint(c.After, skill)
		for _, p := range tx.Queue {
			if input, ok := p.Inputs[skill]; ok && input == was && (skill != c.Into || p.Into == skill) {
				p.Inputs[skill] = is
			}
		}
		for _, declined := range tx.State.Declined {
			if input, ok := declined.Skills[skill]; ok && input == was && skill != c.Into {
				declined.Skills[skill] = is
			}
		}
	}
}

func (tx *Tx) saveQueue() error {
	if len(tx.Queue) == 0 && tx.queueRef.IsZero() {
		return nil
	}
	data, err := json.Marshal(append([]Proposal{}, tx.Queue...))
	files := []gitstore.File{tx.Store.NewFile(queueFile, data)}
	for _, p := range tx.Queue {
		files = append(files, gitstore.File{Path: "intents/" + p.ID + ".json", Mode: gitstore.Regular, ID: p.Intent})
	}
	tx.commitFiles(queueRef, tx.queueRef, tx.Store.Tree(gitstore.ID{}).With(files...), "proposals")
	return err
}
