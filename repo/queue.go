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
	// QueueRef holds the proposals.
	QueueRef  = "refs/curator/proposals"
	queueFile = "queue.json"
)

func (v *View) readQueue() error {
	v.queueRef = v.Store.Ref(QueueRef)
	if v.queueRef.IsZero() {
		return nil
	}
	return v.readJSON(QueueRef, v.queueRef, queueFile, &v.Queue)
}

// Enqueue adds a proposal, taking the content of its skills from the tip.
func (tx *Tx) Enqueue(p change.Proposal) (change.Proposal, error) {
	p.Reason = secrets.Mask(p.Reason)
	if p.Plan != nil || len(p.Conflicts) > 0 || p.JoinPlatforms {
		c, err := tx.Build(p.Intent)
		if err != nil {
			return p, err
		}
		p.Await(c.Summary)
	}
	for _, write := range p.Writes {
		p.Bases = append(p.Bases, tx.Tree.File(write.Path))
	}
	data, err := json.Marshal(p.Intent)
	if err != nil {
		return p, err
	}
	p.ID, p.Created, p.IntentBlob = change.NewID(), tx.Now.UTC().Truncate(time.Second), tx.Store.PutBlob(data)
	p.SetInputs(tx.Tree)
	skills := slices.DeleteFunc(slices.Clone(p.Skills), func(skill string) bool { return skill == p.Into })
	p.Intent = change.Intent{Action: p.Action, Skills: skills, Into: p.Into, Reason: p.Reason}
	tx.Queue = append(tx.Queue, p)
	return p, nil
}

// Dequeue removes a proposal. The history of the queue's ref still has it.
func (tx *Tx) Dequeue(id string) {
	tx.Queue = slices.DeleteFunc(tx.Queue, func(p change.Proposal) bool { return p.ID == id })
}

// Intent returns what a proposal would do to the draft's tree. Its writes are merged with any later edits to their
// files.
func (d *Draft) Intent(ctx context.Context, p change.Proposal) (change.Intent, error) {
	store := d.view.Store
	var stored change.Intent
	if err := json.Unmarshal(store.Blob(p.IntentBlob), &stored); err != nil {
		return change.Intent{},
			hint.Run("drop it with:", "reject", p.ID).Errorf("cannot read proposal %s: %w", p.ID, err)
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
			return change.Intent{}, hint.Run("see it with:", "show", p.ID).Say(", and make the edit by hand").Errorf(
				"%s has changed since proposal %s was made, and the two conflict", base.Path, p.ID)
		}
		*write = change.Write{Path: base.Path, Data: store.Blob(merged.ID), Mode: merged.Mode, Delete: !merged.Exists()}
	}
	return stored, nil
}

// carryQueue keeps proposals, and refusals, current across the edits that a merge, or its undoing, makes to other
// skills.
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
	data, err := json.Marshal(append([]change.Proposal{}, tx.Queue...))
	files := []gitstore.File{tx.Store.NewFile(queueFile, data)}
	for _, p := range tx.Queue {
		files = append(files, gitstore.File{
			Path: "intents/" + p.ID + ".json", Mode: gitstore.Regular, ID: p.IntentBlob,
		})
	}
	tx.commitFiles(QueueRef, tx.queueRef, tx.Store.NewTree(files...), "proposals")
	return err
}
