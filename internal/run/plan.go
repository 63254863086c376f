package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/review"
	"curator/repo"
)

// plan is a change that the run wants.
type plan struct {
	change.Intent
	// inputs holds the [change.Fingerprint] of each of its skills as the planner saw them, if that was in an earlier write.
	inputs map[string]gitstore.ID
	// why, if set, says why it must wait for a person, with so much care.
	why  string
	care change.Approval
	// idleSince is set on an idle archive.
	idleSince time.Time
}

// carryOut lands or proposes each plan. One that fails is reported, and the rest go on.
func (run *runner) carryOut(tx *repo.Tx, idle []plan) error {
	busy := review.Busy(tx.Queue)
	idle = slices.DeleteFunc(idle, func(p plan) bool {
		return busy[p.Skills[0]] || !change.HasSkill(tx.Tree, p.Skills[0]) && change.HasSkill(run.start, p.Skills[0]) || tx.IsDeclined(p.Intent)
	})
	plans := slices.Concat(run.plans, idle)
	blanket := run.blanketReason(tx, plans)
	for i, p := range plans {
		run.Progress(fmt.Sprintf("%d/%d %s", i+1, len(plans), change.Subject(p.Action, p.Skills, p.Into)))
		err := run.checkInputs(p, busy)
		if err == nil {
			err = run.landOrPropose(tx, p, blanket)
		}
		if err := tx.Store.Err(); err != nil {
			return err
		}
		if err != nil {
			run.report.skip(p.Skills, err)
		}
	}
	run.merges.Remember(tx)
	return nil
}

func (run *runner) checkInputs(p plan, busy map[string]bool) error {
	for skill, fingerprint := range p.inputs {
		if change.Fingerprint(run.start, skill) != fingerprint || busy[skill] && skill != p.Into {
			return fmt.Errorf("%s changed while the model was working", skill)
		}
	}
	return nil
}

// blanketReason says why all the run's changes must wait, or is "".
func (run *runner) blanketReason(tx *repo.Tx, plans []plan) string {
	removed := 0
	for _, p := range plans {
		if p.Action.Kind().Archives {
			removed += len(p.Skills)
		}
	}
	switch {
	case run.Review:
		return "review is on"
	case run.Scheduled && removed*4 > len(tx.Library.Skills):
		return "a scheduled run would remove over a quarter of the library"
	}
	return ""
}

func (run *runner) landOrPropose(tx *repo.Tx, p plan, blanket string) error {
	c, err := tx.Build(p.Intent)
	if err != nil {
		return err
	}
	if c.Tree.ID() == tx.Tree.ID() {
		return errors.New("it would change nothing")
	}
	c.Actor, c.Run = change.Curator, run.report.Run
	proposal := change.Proposal{Intent: p.Intent, Actor: c.Actor, Run: c.Run, Approval: p.care, IdleSince: p.idleSince}
	var theirs, mentioned string
	for _, path := range change.Touched(tx.Tree, c.Tree) {
		switch skill := tx.Library.At(path); {
		case skill == nil:
		case skill.Pinned:
			proposal.OverPin, proposal.Approval, p.why = true, change.OneByOne, path+" is pinned"
		case skill.Origin != library.User || skill.Adopted:
		case slices.Contains(p.Subjects(), path):
			theirs = cmp.Or(theirs, path+" is not marked as the agent's")
		default:
			mentioned = cmp.Or(mentioned, "it rewrites a reference in "+path+", which is not marked as the agent's")
		}
	}
	proposal.Why = cmp.Or(p.why, blanket, theirs, mentioned)
	if proposal.Why == "" || run.Yes && proposal.Approval == change.Routine {
		_, err := tx.Apply(c, 0)
		return err
	}
	if _, err := tx.Fork().Apply(c, run.permit()); err != nil {
		return err
	}
	_, err = tx.Enqueue(proposal)
	return err
}
