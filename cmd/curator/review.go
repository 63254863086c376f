package main

import (
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/review"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) reviewCommand() *cli.Command {
	return &cli.Command{
		Name:        "review",
		Usage:       "go through the waiting proposals",
		Description: "On a terminal it shows each diff and asks. Elsewhere it lists them, or shows the one named.",
		ArgsUsage:   "[ID]",
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "list", Usage: "only list them, also on a terminal"}},
		Action:      a.review,
	}
}

func (a *app) review(c *cli.Context) error {
	if a.canAsk() && isTerminal(a.stdout) && !c.Bool("list") {
		return a.walkProposals(c.Context, c.Args().Slice()...)
	}
	return a.read(func(v *repo.View) error {
		waiting, err := waitingProposals(c.Context, v, c.Args().Slice())
		if err != nil {
			return err
		}
		if c.NArg() > 0 && !a.json {
			return a.showProposal(c.Context, v, waiting[0])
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
	return a.page(func(w io.Writer) error { return a.writeChange(w, c, "waits because "+p.Why) })
}

// walkProposals lands each decision as it is made, so that quitting half way loses none.
func (a *app) walkProposals(ctx context.Context, ids ...string) error {
	var queue []change.Proposal
	err := a.read(func(v *repo.View) (err error) {
		queue, err = waitingProposals(ctx, v, ids)
		return err
	})
	if err == nil && len(queue) == 0 {
		a.printf("No proposals are waiting.\n")
	}
	for i := 0; i < len(queue) && err == nil; i++ {
		answer := ""
		err = a.read(func(v *repo.View) error {
			a.printf("\n%s\n", a.style(dim, fmt.Sprintf("Proposal %d of %d", i+1, len(queue))))
			a.warn(a.showProposal(ctx, v, queue[i]))
			question := text.Line(history.ProposalEntry(queue[i]).Subject) + "\nAccept, reject, skip or quit? [a/r/S/q]"
			answer = a.ask(question, "accept", "reject", "quit", "skip")
			a.warn(a.decide(ctx, v.Repo, answer, review.Selection{IDs: []string{queue[i].ID}}))
			return ctx.Err()
		})
		if answer == "quit" {
			break
		}
	}
	return err
}
