package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/review"
	"curator/repo"
)

func (a *app) acceptCommand() *cli.Command { return a.decisionCommand("accept", "land proposals") }

func (a *app) rejectCommand() *cli.Command {
	return a.decisionCommand("reject", "turn proposals down, until their skills change")
}

func (a *app) decisionCommand(decision, usage string) *cli.Command {
	return &cli.Command{
		Name: decision, Usage: usage, ArgsUsage: "[ID...]",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "all", Usage: decision + " all that wait"}},
		Action: func(c *cli.Context) error {
			which := review.Selection{IDs: c.Args().Slice(), All: c.Bool("all")}
			if which.All == (len(which.IDs) > 0) {
				return wrongCallf(c, "either name proposals or pass --all")
			}
			r, err := a.open()
			if err != nil {
				return err
			}
			return a.decide(c.Context, r, decision, which)
		},
	}
}

// decide accepts or rejects. Any other decision does nothing.
func (a *app) decide(ctx context.Context, r *repo.Repo, decision string, which review.Selection) error {
	switch decision {
	case "accept":
		outcome, err := review.Accept(ctx, r, which)
		for _, p := range outcome.Left {
			a.note("%s needs a decision of its own, because %s: %s", p.ID, p.Why, a.command("review", p.ID))
		}
		if err != nil && len(outcome.Landed) == 0 {
			return err
		}
		return errors.Join(err, a.printLanded(outcome.Landed, "Nothing was accepted."))
	case "reject":
		outcome, err := review.Reject(ctx, r, which)
		if err != nil {
			return err
		}
		return a.printRejected(outcome.Rejected)
	}
	return nil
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
	default:
		a.printf("No skill was changed. If you change your mind, " +
			"curator archive and curator merge do the same by hand.\n")
	}
	return a.printJSON(entries)
}
