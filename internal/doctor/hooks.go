package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"curator/hooks"
	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/setup"
	"curator/repo"
)

func findIdleGitHooks(ctx context.Context, v *repo.View) []Finding {
	if !v.IsSetUp() || v.Prepare == nil {
		return nil
	}
	findings := Of(hooks.ProveGit(ctx, v))
	for i := range findings {
		findings[i].Fix = fixWith("installed the git hooks again", func(ctx context.Context) error {
			return v.Prepare(ctx, v.Repo)
		})
	}
	return findings
}

// findIdleAgentHooks runs each agent's hook on a write that it must refuse. It offers no fix: setup shows its diff.
func findIdleAgentHooks(ctx context.Context, v *repo.View) (findings []Finding) {
	anyConfigured := false
	for _, a := range agent.All() {
		target := setup.Target{Agent: a, Location: v.Location, Getenv: os.Getenv}
		configured, err := target.Prove(ctx)
		anyConfigured = anyConfigured || configured
		if errors.Is(err, setup.ErrOutdated) {
			findings = append(findings, Finding{
				Advice: true, Message: a.Name + ": " + err.Error(), next: hint.Run("run:", "setup", a.Name),
			})
		} else if err != nil {
			findings = append(findings, Finding{
				Message: fmt.Sprintf("locks do not hold against %s: %v", a.Name, err),
				next:    hint.Run("run:", "setup", a.Name),
			})
		}
	}
	anyLocked := slices.ContainsFunc(v.Library.Skills, func(skill *library.Skill) bool { return skill.Locked })
	switch {
	case !anyLocked || len(findings) > 0 || !hooks.LastCall(v.Repo).IsZero():
	case anyConfigured:
		findings = append(findings, Finding{
			Advice: true, Message: "the agent's hook blocks when tried, but no agent has called it yet",
			next: hint.Say("restart the agent"),
		})
	default:
		findings = append(findings, Finding{
			Advice: true, Message: "no agent has a hook for this library, so only the git hooks enforce locks",
			next: hint.Run("run:", "setup"),
		})
	}
	return findings
}
