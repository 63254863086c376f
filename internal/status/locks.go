package status

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"curator/hooks"
	"curator/hooks/watch"
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/setup"
	"curator/internal/text"
	"curator/repo"
)

// Unguarded says that no agent has called its hook yet.
func (c Checker) Unguarded(r *repo.Repo) Notice {
	next := "to stop the agent's own writes, run: " + c.Command("setup") + ", then restart it"
	var restarts []string
	for _, who := range setup.NewMachine(r.Location, os.Getenv).Hooked(r.Dir) {
		restarts = append(restarts, who.Hooks.Restart)
	}
	if len(restarts) > 0 {
		next = strings.Join(restarts, " ")
	}
	return Notice{"no agent's hook has fired yet, so only the git hooks enforce locks", next}
}

// lockNotices are the lines of status about how the locks are faring.
func (c Checker) lockNotices(ctx context.Context, v *repo.View) (notices []Notice) {
	status, err := hooks.ReadStatus(ctx, v)
	if err != nil {
		v.Warn(err)
	}
	if slices.ContainsFunc(v.Library.Skills, func(skill *library.Skill) bool { return skill.Has(layout.Locked) }) {
		notices = append(notices, c.enforcementNotices(ctx, v)...)
	}
	if len(status.Attempts) > 0 {
		notices = append(notices, c.attemptsNotice(v, status.Attempts))
	}
	if len(status.Changed) > 0 {
		notices = append(notices, Notice{
			"locked, and changed outside any tool call: " + text.List(status.Changed, 8),
			"see it with: " + c.Command("diff", status.Changed[0]) + "; if it is yours, keep it with: " +
				c.Command("snapshot"),
		})
	}
	if len(status.Displaced) > 0 {
		notices = append(notices, Notice{
			"a repair displaced files that are in no proposal; they are in " + text.List(status.Displaced, 3),
			"take what you want from there, then delete the folder",
		})
	}
	return notices
}

// enforcementNotices name the layers of the locks that are off.
func (c Checker) enforcementNotices(ctx context.Context, v *repo.View) (notices []Notice) {
	unguarded := c.Unguarded(v.Repo)
	gitErr := errors.New("there are no git hooks yet")
	if v.IsSetUp() {
		gitErr = hooks.CheckGit(ctx, v)
	}
	if gitErr != nil {
		unguarded.Message = "no agent's hook has fired yet, so nothing enforces locks"
		notices = append(notices, Notice{
			"an agent's commit to a locked skill would pass: " + gitErr.Error(), "run: " + c.Command("init"),
		})
	}
	if hooks.LastCall(v.Repo).IsZero() {
		notices = append(notices, unguarded)
	}
	return notices
}

func (c Checker) attemptsNotice(v *repo.View, attempts []watch.Attempt) Notice {
	counts := map[watch.Outcome]int{}
	var skills []string
	for _, attempt := range slices.Backward(attempts) {
		counts[attempt.Outcome]++
		if attempt.Skill != "" && !slices.Contains(skills, attempt.Skill) {
			skills = append(skills, attempt.Skill)
		}
	}
	last := attempts[len(attempts)-1]
	n := Notice{Message: fmt.Sprintf(
		"%s by an agent in the last 30 days: %d refused, %d put back%s; the last was %s, through %s",
		text.Count(len(attempts), "blocked attempt"), counts[watch.Refused], counts[watch.PutBack],
		text.Parenthesized(skills[:min(len(skills), 8)]), text.Ago(last.Time, v.Now), last.Tool)}
	if last.Session != "" {
		n.Message += " in session " + last.Session
	}
	if slices.ContainsFunc(v.Queue, func(p change.Proposal) bool { return p.NeverOutdated }) {
		n.Next = "what was put back may have been your own save; see it with: " + c.Command("review")
	}
	return n
}
