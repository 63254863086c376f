package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/text"
	"curator/repo"
)

// Apply builds a proposal on a draft and commits it there. On a preview, that shows what accepting would do.
func Apply(ctx context.Context, d *repo.Draft, p change.Proposal) (change.Landed, error) {
	return apply(ctx, d, p, Decision{})
}

func apply(ctx context.Context, d *repo.Draft, p change.Proposal, decision Decision) (change.Landed, error) {
	if p.Action == change.Sync {
		return d.JoinHeld(ctx, p)
	}
	intent, err := d.Intent(ctx, p)
	if err != nil {
		return change.Landed{}, err
	}
	if intent, err = intent.Settle(d.Tree, decision.Picks); err != nil {
		return change.Landed{}, err
	}
	if decision.Verdict == Accepted && len(intent.Conflicts) > 0 {
		return change.Landed{}, hint.Run("see the sides with:", "review", p.ID).
			Say(", then accept with one --pick for each conflict: 1, 2 or both").
			Errorf("its skills disagree on %s", text.Line(intent.Conflicts[0].Topic))
	}
	c, err := d.Build(intent)
	if err != nil {
		return change.Landed{}, err
	}
	c.ID, c.Actor, c.Session, c.Tool, c.Run = p.ID, p.Actor, p.Session, p.Tool, p.Run
	c.HasConsent = decision.Verdict == Accepted
	return d.Apply(c, permit(p))
}

// Land accepts one proposal within a write. A merge that needs a person's consent lands only through a [Decision].
func Land(ctx context.Context, tx *repo.Tx, p change.Proposal) (change.Landed, error) {
	return land(ctx, tx, p, Decision{})
}

func land(ctx context.Context, tx *repo.Tx, p change.Proposal, decision Decision) (change.Landed, error) {
	if err := tx.RequirePerson("accept a proposal"); err != nil {
		return change.Landed{}, err
	}
	if why := outdatedNow(tx, p); why != "" {
		return change.Landed{}, hint.Errorf("the next run looks at its skills again",
			"proposal %s is out of date: %s", p.ID, why)
	}
	if err := checkStillIdle(tx, p); err != nil {
		return change.Landed{}, fmt.Errorf("proposal %s: %w", p.ID, err)
	}
	landed, err := apply(ctx, tx.Draft, p, decision)
	if err != nil {
		return landed, fmt.Errorf("proposal %s: %w", p.ID, err)
	}
	return landed, nil
}

// Verdict is a person's answer to a proposal. It is empty while there is none.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "accept"
	Rejected Verdict = "reject"
)

// Decision is the verdict on one proposal. Picks settle a merge's conflicts, in order.
type Decision struct {
	ID      string
	Verdict Verdict
	Picks   []change.Choice
}

// Selection names some proposals, or all of them. Picks are for a selection of one merge.
type Selection struct {
	IDs   []string
	All   bool
	Picks []change.Choice
}

// Outcome is what came of a decision.
type Outcome struct {
	Landed   []change.Landed
	Rejected []change.Proposal
	// Left are the proposals that All passed over, because each needs a decision of its own.
	Left []change.Proposal
}

// Accept lands proposals. One that cannot land does not stop the others: the error is returned with the outcome.
func Accept(ctx context.Context, r *repo.Repo, which Selection) (Outcome, error) {
	return decideSelected(ctx, r, which, Accepted)
}

// Reject drops proposals. They are not made again until their skills change.
func Reject(ctx context.Context, r *repo.Repo, which Selection) (Outcome, error) {
	return decideSelected(ctx, r, which, Rejected)
}

// Decide carries out decisions in one write. A proposal that has left the queue since does not stop the others.
func Decide(ctx context.Context, r *repo.Repo, decisions []Decision) (Outcome, error) {
	return decide(ctx, r, "decide on a proposal",
		func(*repo.Tx, *Outcome) ([]Decision, error) { return decisions, nil })
}

func decideSelected(ctx context.Context, r *repo.Repo, which Selection, verdict Verdict) (Outcome, error) {
	return decide(ctx, r, string(verdict)+" a proposal", func(tx *repo.Tx, outcome *Outcome) ([]Decision, error) {
		chosen, err := choose(tx, which)
		var decisions []Decision
		for _, p := range chosen {
			if which.All && verdict == Accepted && p.Approval == change.OneByOne {
				outcome.Left = append(outcome.Left, p)
			} else {
				decisions = append(decisions, Decision{p.ID, verdict, which.Picks})
			}
		}
		return decisions, err
	})
}

func decide(
	ctx context.Context, r *repo.Repo, action string, list func(*repo.Tx, *Outcome) ([]Decision, error),
) (Outcome, error) {
	if err := r.RequirePerson(action); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	var failures []error
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		decisions, err := list(tx, &outcome)
		if err != nil {
			return err
		}
		for _, decision := range decisions {
			failures = append(failures, outcome.add(ctx, tx, decision))
		}
		return Rebuild(ctx, tx)
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, errors.Join(failures...)
}

func (o *Outcome) add(ctx context.Context, tx *repo.Tx, decision Decision) error {
	p, err := Find(tx.Queue, decision.ID)
	if err != nil {
		return err
	}
	if decision.Verdict == Accepted {
		landed, err := land(ctx, tx, p, decision)
		if err == nil {
			o.Landed = append(o.Landed, landed)
		}
		return err
	}
	if p.Action != change.Sync {
		tx.Decline(p.Action, p.Skills, p.Into)
	} else if err := tx.RejectHeld(ctx, p); err != nil {
		return err
	}
	tx.Dequeue(p.ID)
	o.Rejected = append(o.Rejected, p)
	return nil
}

func choose(tx *repo.Tx, which Selection) ([]change.Proposal, error) {
	if which.All {
		Prune(tx)
		DropNeeded(tx)
		return slices.Clone(tx.Queue), nil
	}
	var chosen []change.Proposal
	for _, id := range which.IDs {
		p, err := Find(tx.Queue, id)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(chosen, func(other change.Proposal) bool { return other.ID == p.ID }) {
			chosen = append(chosen, p)
		}
	}
	return chosen, nil
}

// Show returns what accepting a proposal with these picks would do now, or else its commit on the review branch.
// A merge's summary is masked.
func Show(ctx context.Context, v *repo.View, p change.Proposal, picks ...change.Choice) (change.Landed, error) {
	c, err := apply(ctx, v.Preview(), p, Decision{Picks: picks})
	if err != nil && len(picks) == 0 && v.Store.Has(p.Commit) {
		return change.Load(v.Store, p.Commit), nil
	}
	c.Summary = Summarize(v.Library, c.Summary)
	return c, err
}
