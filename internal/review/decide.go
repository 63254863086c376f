package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/repo"
)

// Apply builds a proposal on a draft and commits it there. On a preview, that shows what accepting would do.
func Apply(ctx context.Context, d *repo.Draft, p change.Proposal) (change.Landed, error) {
	return apply(ctx, d, p, false)
}

func apply(ctx context.Context, d *repo.Draft, p change.Proposal, hasConsent bool) (change.Landed, error) {
	if p.Action == change.Sync {
		return d.JoinHeld(ctx, p)
	}
	intent, err := d.Intent(ctx, p)
	if err != nil {
		return change.Landed{}, err
	}
	c, err := d.Build(intent)
	if err != nil {
		return change.Landed{}, err
	}
	c.ID, c.Actor, c.Session, c.Tool, c.Run = p.ID, p.Actor, p.Session, p.Tool, p.Run
	c.HasConsent = hasConsent
	return d.Apply(c, permit(p))
}

// Land accepts one proposal within a write. A merge that needs a person's consent lands only through [Accept].
func Land(ctx context.Context, tx *repo.Tx, p change.Proposal) (change.Landed, error) {
	return land(ctx, tx, p, false)
}

func land(ctx context.Context, tx *repo.Tx, p change.Proposal, hasConsent bool) (change.Landed, error) {
	if err := tx.RequirePerson("accept a proposal"); err != nil {
		return change.Landed{}, err
	}
	if why := outdatedNow(tx, p); why != "" {
		return change.Landed{}, hint.Errorf("the next run looks at its skills again",
			"proposal %s is out of date: %s", p.ID, why)
	}
	landed, err := apply(ctx, tx.Draft, p, hasConsent)
	if err != nil {
		return landed, fmt.Errorf("proposal %s: %w", p.ID, err)
	}
	return landed, nil
}

// Selection names some proposals, or all of them.
type Selection struct {
	IDs []string
	All bool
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
	return decide(ctx, r, "accept a proposal", which, func(tx *repo.Tx, p change.Proposal, outcome *Outcome) error {
		if which.All && p.Approval == change.OneByOne {
			outcome.Left = append(outcome.Left, p)
			return nil
		}
		landed, err := land(ctx, tx, p, true)
		if err == nil {
			outcome.Landed = append(outcome.Landed, landed)
		}
		return err
	})
}

// Reject drops proposals. They are not made again until their skills change.
func Reject(ctx context.Context, r *repo.Repo, which Selection) (Outcome, error) {
	return decide(ctx, r, "reject a proposal", which, func(tx *repo.Tx, p change.Proposal, outcome *Outcome) error {
		if p.Action != change.Sync {
			tx.Decline(p.Action, p.Skills, p.Into)
		} else if err := tx.RejectHeld(p); err != nil {
			return err
		}
		tx.Dequeue(p.ID)
		outcome.Rejected = append(outcome.Rejected, p)
		return nil
	})
}

// A decision accepts or rejects one proposal.
type decision func(*repo.Tx, change.Proposal, *Outcome) error

func decide(ctx context.Context, r *repo.Repo, action string, which Selection, one decision) (Outcome, error) {
	if err := r.RequirePerson(action); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	var failures []error
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		chosen, err := choose(tx, which)
		if err != nil {
			return err
		}
		for _, p := range chosen {
			failures = append(failures, one(tx, p, &outcome))
		}
		return Rebuild(ctx, tx)
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, errors.Join(failures...)
}

func choose(tx *repo.Tx, which Selection) ([]change.Proposal, error) {
	if which.All {
		Prune(tx)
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

// Show returns what accepting a proposal would do now, or else its commit on the review branch.
func Show(ctx context.Context, v *repo.View, p change.Proposal) (change.Landed, error) {
	c, err := Apply(ctx, v.Preview(), p)
	if err != nil && v.Store.Has(p.Commit) {
		return change.Load(v.Store, p.Commit), nil
	}
	return c, err
}
