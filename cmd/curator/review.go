package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/review"
	"curator/internal/review/screen"
	"curator/repo"
)

func (a *app) reviewCommand() *cli.Command {
	return &cli.Command{
		Name:        "review",
		Usage:       "sort the waiting proposals into accepted and rejected",
		Description: "On a terminal they are on one screen. Elsewhere it lists them, or shows the one named.",
		ArgsUsage:   "[ID]",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "list", Usage: "only list them, also on a terminal"}},
		Action:      a.review,
	}
}

func (a *app) review(c *cli.Context) error {
	if a.hasScreen() && !c.Bool("list") {
		return a.reviewOnScreen(c.Context, c.Args().Slice()...)
	}
	return a.listProposals(c.Context, c.Args().Slice()...)
}

func (a *app) listProposals(ctx context.Context, ids ...string) error {
	return a.read(func(v *repo.View) error {
		waiting, err := waitingProposals(ctx, v, ids)
		if err != nil {
			return err
		}
		if len(ids) > 0 && !a.json {
			return a.showProposal(ctx, v, waiting[0])
		}
		entries, rows := []history.Entry{}, [][]string{{"ID", "CHANGE", "WAITS BECAUSE"}}
		for i := len(waiting) - 1; i >= 0; i-- {
			entry := history.ProposalEntry(waiting[i])
			entries, rows = append(entries, entry), append(rows, []string{entry.ID, entry.Subject, entry.Waits})
		}
		return a.printList(entries, rows, "No proposals are waiting.")
	})
}

// waitingProposals returns the one that ids names, or all.
func waitingProposals(ctx context.Context, v *repo.View, ids []string) ([]change.Proposal, error) {
	waiting, err := review.WaitingOnDisk(ctx, v)
	if err != nil || len(ids) == 0 {
		return waiting, err
	}
	p, err := review.Find(waiting, ids[0])
	return []change.Proposal{p}, err
}

func (a *app) showProposal(ctx context.Context, v *repo.View, p change.Proposal) error {
	c, err := review.Show(ctx, v, p)
	if err != nil {
		return err
	}
	notes := []string{"waits because " + p.Why}
	if c.Summary != nil && len(c.Summary.Conflicts) > 0 {
		picks := strings.Repeat(" --pick 1|2|both", len(c.Summary.Conflicts))
		notes = append(notes, "settle it with: "+a.command("accept", p.ID)+picks)
	}
	return a.page(func(w io.Writer) error { return a.writeChange(w, p.ID, c, notes...) })
}

// hasScreen reports whether a person is at a terminal that can be drawn on.
func (a *app) hasScreen() bool {
	return a.canAsk() && isTerminal(a.stdout) && a.getenv("TERM") != "dumb"
}

// reviewOnScreen carries out the decisions once the screen has closed, in one write.
func (a *app) reviewOnScreen(ctx context.Context, ids ...string) error {
	var r *repo.Repo
	var decisions []review.Decision
	err := a.read(func(v *repo.View) error {
		waiting, err := waitingProposals(ctx, v, ids)
		if err != nil {
			return err
		}
		if len(waiting) == 0 {
			a.printf("No proposals are waiting.\n")
			return nil
		}
		r = v.Repo
		decisions, err = screen.Run(ctx, screen.Options{
			Items: review.Items(v.Library, waiting), Now: v.Now, Open: len(ids) > 0,
			Show: func(p change.Proposal, picks ...change.Choice) (change.Landed, error) {
				return review.Show(ctx, v, p, picks...)
			},
		})
		if err == nil && len(decisions) == 0 {
			a.printf("Nothing was decided. To go on later: %s\n", a.command("review"))
		}
		return err
	})
	if err != nil || len(decisions) == 0 {
		return err
	}
	a.progress("landing")
	outcome, err := review.Decide(ctx, r, decisions)
	if len(outcome.Rejected) > 0 {
		err = errors.Join(err, a.printRejected(outcome.Rejected))
	}
	if len(outcome.Landed) > 0 {
		err = errors.Join(err, a.printLanded(outcome.Landed, ""))
	}
	if len(outcome.Landed)+len(outcome.Rejected) > 0 {
		a.printf("%d accepted, %d rejected.\n", len(outcome.Landed), len(outcome.Rejected))
	}
	return err
}
