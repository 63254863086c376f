package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) lockCommand() *cli.Command {
	command := a.markCommand("lock", "keep agents and runs from changing skills", layout.Locked, true)
	lock := command.Action
	command.Action = func(c *cli.Context) error {
		if err := lock(c); err != nil || a.json {
			return err
		}
		r, err := a.open()
		if err == nil && hooks.LastCall(r).IsZero() {
			n := a.unguardedNotice(r)
			a.printf("\n%s %s\n  %s\n", a.style(yellow, "note:"), n.Message, n.Next)
		}
		return err
	}
	return command
}

func (a *app) unlockCommand() *cli.Command {
	return a.markCommand("unlock", "end a lock", layout.Locked, false)
}

func (a *app) unguardedNotice(r *repo.Repo) notice {
	names := agent.Names()
	next := a.command("setup", names[0])
	if !r.InHome {
		next = a.command("setup", names[1]) + " (or " + strings.Join(append(names[2:], names[0]), ", ") + ")"
	}
	return notice{"no agent's hook has fired yet, so only the git hooks enforce locks", "to stop the agent's own writes, run: " + next + ", then restart it"}
}

// lockNotices are the lines of status about how the locks are faring.
func (a *app) lockNotices(ctx context.Context, v *repo.View, anyLocked bool) (notices []notice) {
	status, err := hooks.ReadStatus(ctx, v)
	a.warn(err)
	if anyLocked {
		notices = append(notices, a.enforcementNotices(ctx, v)...)
	}
	if len(status.Attempts) > 0 {
		notices = append(notices, a.attemptsNotice(v, status.Attempts))
	}
	if len(status.Changed) > 0 {
		notices = append(notices, notice{
			"locked, and changed outside any tool call: " + text.List(status.Changed, 8),
			"see it with: " + a.command("diff", status.Changed[0]) + "; if it is yours, keep it with: " + a.command("snapshot"),
		})
	}
	if len(status.Displaced) > 0 {
		notices = append(notices, notice{
			"a repair displaced files that are in no proposal; they are in " + text.List(status.Displaced, 3),
			"take what you want from there, then delete the folder",
		})
	}
	return notices
}

// enforcementNotices name the layers of the locks that are off.
func (a *app) enforcementNotices(ctx context.Context, v *repo.View) (notices []notice) {
	unguarded := a.unguardedNotice(v.Repo)
	gitErr := errors.New("there are no git hooks yet")
	if v.IsSetUp() {
		gitErr = hooks.CheckGit(ctx, v)
	}
	if gitErr != nil {
		unguarded.Message = "no agent's hook has fired yet, so nothing enforces locks"
		notices = append(notices, notice{
			"an agent's commit to a locked skill would pass: " + gitErr.Error(), "run: " + a.command("init"),
		})
	}
	if hooks.LastCall(v.Repo).IsZero() {
		notices = append(notices, unguarded)
	}
	return notices
}

func (a *app) attemptsNotice(v *repo.View, attempts []watch.Attempt) notice {
	counts := map[watch.Outcome]int{}
	var skills []string
	for _, attempt := range slices.Backward(attempts) {
		counts[attempt.Outcome]++
		if attempt.Skill != "" && !slices.Contains(skills, attempt.Skill) {
			skills = append(skills, attempt.Skill)
		}
	}
	last := attempts[len(attempts)-1]
	n := notice{Message: fmt.Sprintf("%s by an agent in the last 30 days: %d refused, %d put back%s; the last was %s, through %s",
		text.Count(len(attempts), "blocked attempt"), counts[watch.Refused], counts[watch.PutBack],
		parenthesized(skills[:min(len(skills), 8)]), text.Ago(last.Time, v.Now), last.Tool)}
	if last.Session != "" {
		n.Message += " in session " + last.Session
	}
	if slices.ContainsFunc(v.Queue, func(p change.Proposal) bool { return p.NeverOutdated }) {
		n.Next = "what was put back may have been your own save; see it with: " + a.command("review")
	}
	return n
}
