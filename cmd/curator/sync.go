package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/syncing"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) syncCommand() *cli.Command {
	return &cli.Command{
		Name:      "sync",
		Usage:     "share the library with other machines through a git remote",
		ArgsUsage: "[REMOTE]",
		Description: "Snapshots, fetches, merges and pushes, and never forces. " +
			"REMOTE is a remote's name or a URL; the first URL is remembered. " +
			"A first sync with a remote that has a history lists the skills that would go out, and asks. " +
			"A conflict or an outgoing key stops it. " +
			"An incoming skill with a new dangerous finding, or a change to a locked one, " +
			"waits for review while the rest goes on.",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name:  "ours",
				Usage: "let this machine win the conflicts in `PATH`, a file or folder of the library",
			},
			&cli.StringSliceFlag{Name: "theirs", Usage: "let the remote win the conflicts in `PATH`"},
			&cli.StringSliceFlag{Name: "pass", Usage: "push the finding with this `ID`, which is no key"},
			&cli.BoolFlag{Name: "review", Usage: "push the changes and proposals as a new branch, for a pull request"},
			&cli.BoolFlag{Name: "dry-run", Usage: "show what would come in and go out, and change nothing"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "publish the skills of a first sync without asking"},
		},
		Action: a.opened(a.sync),
	}
}

func (a *app) sync(c *cli.Context, r *repo.Repo) error {
	result, err := syncing.Sync(c.Context, r, syncing.Request{
		Remote: c.Args().First(), Ours: c.StringSlice("ours"), Theirs: c.StringSlice("theirs"),
		Pass:   c.StringSlice("pass"),
		Review: c.Bool("review"), Progress: a.progress, DryRun: c.Bool("dry-run"),
		Confirm: func(remote string, outgoing []string) bool { return a.confirmFirstSync(c, r, remote, outgoing) },
	})
	if result == nil || result.Remote == "" {
		return err
	}
	a.printReceived(result)
	for _, line := range describePrivate(result.Private) {
		a.printf("%s\n", line)
	}
	for _, file := range result.Conflicts {
		a.printf("%s %s\n  compare: git %s\n", a.style(red, "conflict:"), file,
			text.ShellWords([]string{"-C", r.Dir, "diff", "HEAD", result.Incoming.Short(), "--", file}))
	}
	for _, key := range result.Keys {
		a.printf("%s  %s in %s, line %d, of commit %s\n", a.style(yellow, key.ID), key.Kind,
			cmp.Or(key.File, "the message"), key.Line, key.Commit.Short())
		if key.Text != "" {
			a.printf("          %s\n", key.Text)
		}
	}
	for _, hold := range result.Holds {
		if result.DryRun {
			a.printf("Would hold %s: %s.\n", text.List(hold.Skills, maxListed), hold.Waits)
		} else {
			a.printf("%s  Held %s: %s.\n", a.style(yellow, hold.ID), text.List(hold.Skills, maxListed), hold.Waits)
		}
		a.printFindings(hold.Findings, false)
	}
	if result.DryRun {
		a.printWouldSend(result)
	} else if err == nil || result.Sent > 0 {
		a.printSent(result)
	}
	if waiting := result.InReview; waiting != nil {
		a.printInReview(waiting)
	}
	return errors.Join(err, a.printJSON(result))
}

func (a *app) confirmFirstSync(c *cli.Context, r *repo.Repo, remote string, outgoing []string) bool {
	if r.Project != nil {
		a.printf("The project's branches brought versions of these, and a sync publishes them all at %s:\n", remote)
		a.printOutgoing(outgoing)
		return a.confirm(c.Bool("yes"), "Publish them?") == nil
	}
	a.printf("%s has a history already. This first sync publishes these there, with all their versions:\n", remote)
	a.printOutgoing(outgoing)
	if c.Bool("yes") {
		return true
	}
	a.printf("If that is a team's library, keep it in a folder of its own. Your agents then have both:\n"+
		"  mkdir ~/team-skills\n  curator sync --dir ~/team-skills %s\n  curator setup --dir ~/team-skills\n",
		text.ShellWord(remote))
	return a.confirm(false, "Publish them?") == nil
}

func (a *app) printOutgoing(outgoing []string) {
	for _, name := range outgoing {
		a.printf("  %s\n", text.Line(name))
	}
}

func (a *app) printWouldSend(result *syncing.Result) {
	if result.Sent > 0 {
		a.printf("Would send %s to %s.\n", text.Count(result.Sent, "commit"), result.Remote)
		a.printOutgoing(result.Outgoing)
	}
	a.printf("Dry run: nothing was changed.\n")
}

func (a *app) printInReview(waiting *syncing.InReview) {
	a.printf("Nothing is sent while these wait for the pull request from %s:\n", waiting.Branch)
	for _, entry := range waiting.Changes {
		a.printf("  %s  %s\n", a.style(yellow, entry.ShownID), text.Line(entry.Subject))
	}
	a.printf("Withdraw one with: %s\n", a.command("revert", "ID"))
	if !waiting.RemoteTip.IsZero() {
		a.printf("Or go back to the remote's version with: %s\n",
			a.command("restore", "SKILL", "--at", waiting.RemoteTip.Short()))
	}
	a.printf("Send later work for review too with: %s\n", a.command("sync", "--review"))
}

func (a *app) printReceived(result *syncing.Result) {
	received, changed := "Received", "Changed"
	if result.DryRun {
		received, changed = "Would receive", "Would change"
	}
	if result.Received > 0 {
		a.printf("%s %s from %s.\n", received, text.Count(result.Received, "commit"), result.Remote)
	}
	if len(result.Changed) > 0 {
		a.printf("%s here: %s\n", changed, text.List(result.Changed, maxListed))
	}
	for _, kept := range result.Kept {
		a.printf("Kept %s: %s.\n", kept.Path, kept.Reason)
	}
	for _, undone := range result.Undone {
		a.printf("%s rejected a change to %s. To work on it again: %s\n", text.Line(cmp.Or(undone.By, "Someone")),
			undone.Path, a.command("restore", undone.Path, "--at", undone.Before.Short()))
	}
}

func (a *app) printSent(result *syncing.Result) {
	switch {
	case result.Frozen != "":
		a.printf("Sent %s to %s as the branch %s.\nOpen a pull request into %s, and merge it without squashing.\n",
			text.Count(result.Sent, "commit"), result.Remote, result.Frozen, result.Branch)
	case result.Sent > 0:
		a.printf("Sent %s to %s, on the branch %s.\n", text.Count(result.Sent, "commit"), result.Remote, result.Branch)
	case result.Received == 0 && result.InReview == nil:
		a.printf("Up to date with %s.\n", result.Remote)
	}
}

// describeUnsynced words the standing for status.
func describeUnsynced(s *syncing.Standing) string {
	var parts []string
	if s.Unsent > 0 {
		parts = append(parts, text.Count(s.Unsent, "commit")+" to send")
	}
	if s.InReview != "" {
		parts = append(parts, "a pull request from "+s.InReview)
	}
	if s.Unmerged > 0 {
		parts = append(parts, text.Count(s.Unmerged, "commit")+" to merge")
	}
	return cmp.Or(strings.Join(parts, "; "), "no commits, as of the last sync")
}
