package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/review"
	"curator/repo"
)

func (a *app) acceptCommand() *cli.Command {
	return &cli.Command{
		Name: "accept", Usage: "land proposals", ArgsUsage: "[ID...]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "accept all that wait"},
			&cli.StringSliceFlag{Name: "pick", Usage: "the `SIDE` to keep of a merge's next conflict: 1, 2 or both"},
		},
		Action: a.selected(a.accept),
	}
}

func (a *app) rejectCommand() *cli.Command {
	return &cli.Command{
		Name: "reject", Usage: "turn proposals down, until their skills change", ArgsUsage: "[ID...]",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "reject all that wait"}},
		Action: a.selected(a.reject),
	}
}

// selected gives an action the proposals that its arguments name.
func (a *app) selected(action func(context.Context, *repo.Repo, review.Selection) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		which := review.Selection{IDs: c.Args().Slice(), All: c.Bool("all")}
		for _, pick := range c.StringSlice("pick") {
			for side := range strings.SplitSeq(strings.ToLower(pick), ",") {
				which.Picks = append(which.Picks, change.Choice(strings.TrimSpace(side)))
			}
		}
		if which.All == (len(which.IDs) > 0) {
			return wrongCallf(c, "either name proposals or pass --all")
		}
		if len(which.Picks) > 0 && len(which.IDs) != 1 {
			return wrongCallf(c, "--pick is for one proposal")
		}
		r, err := a.open()
		if err != nil {
			return err
		}
		return action(c.Context, r, which)
	}
}

func (a *app) accept(ctx context.Context, r *repo.Repo, which review.Selection) error {
	outcome, err := review.Accept(ctx, r, which)
	for _, p := range outcome.Left {
		a.note("%s needs a decision of its own, because %s: %s", p.ID, p.Why, a.command("review", p.ID))
	}
	if err != nil && len(outcome.Landed) == 0 {
		return err
	}
	return errors.Join(err, a.printLanded(outcome.Landed, "Nothing was accepted."))
}

func (a *app) reject(ctx context.Context, r *repo.Repo, which review.Selection) error {
	outcome, err := review.Reject(ctx, r, which)
	if err != nil {
		return err
	}
	return a.printRejected(outcome.Rejected)
}

func (a *app) printRejected(rejected []change.Proposal) error {
	entries := make([]history.Entry, len(rejected))
	for i, p := range rejected {
		entries[i] = history.ProposalEntry(p)
		a.printf("%s  Rejected %s\n", a.style(yellow, p.ID), entries[i].Subject)
	}
	switch {
	case len(entries) == 0:
		a.printf("No proposals are waiting.\n")
	case slices.ContainsFunc(rejected, func(p change.Proposal) bool { return p.Hold != nil }):
		a.printf("The next sync undoes the incoming change on every machine. History keeps it.\n")
	case slices.ContainsFunc(rejected, func(p change.Proposal) bool { return p.Action == change.Sync }):
		// Format 1 held a whole merge, with no record of its parts for a sync to undo.
		a.printf("An earlier release held this change, so the next sync asks again, for each skill in it.\n")
	default:
		a.printf("Rejecting changes no skill. If you change your mind, " +
			"curator archive and curator merge do the same by hand.\n")
	}
	return a.printJSON(entries)
}
