package main

import (
	"context"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/agent"
	"curator/internal/diff"
	"curator/internal/hint"
	"curator/internal/setup"
	"curator/repo"
)

func (a *app) setupCommand() *cli.Command {
	return &cli.Command{
		Name:      "setup",
		Usage:     "have an agent call curator around each tool, so that locks hold",
		ArgsUsage: strings.Join(agent.Names(), "|"),
		Description: "Edits the agent's configuration and shows the diff. For Hermes it also records consent, " +
			"installs a plugin and turns the built-in curator off. " +
			"For the others, the library is the agent's own skills folder if that exists, " +
			"unless --dir or --profile names one.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "remove", Usage: "undo it"},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the diff and change nothing"},
		},
		Action: a.setup,
	}
}

func (a *app) setup(c *cli.Context) error {
	target, remove := setup.Target{Agent: agent.Named(c.Args().First()), Getenv: a.getenv}, c.Bool("remove")
	if target.Agent == nil {
		names := agent.Names()
		choices := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
		return wrongCallf(c, "unknown agent %q: choose %s", c.Args().First(), choices)
	}
	if !target.Agent.OwnsHome && a.dir == "" && a.profile == "" {
		own := target.Agent.SkillsFolder("", a.getenv)
		if _, err := os.Stat(own); err == nil && !setup.HoldsOnlyFinder(own) {
			a.dir = own
		}
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	plan, err := planSetup(r, target, remove)
	if err != nil {
		return err
	}
	apply := !c.Bool("dry-run")
	if apply {
		if err := applySetup(c.Context, r, plan, remove); err != nil {
			return err
		}
	}
	if a.json {
		return a.printJSON(struct {
			Agent   string   `json:"agent"`
			Library string   `json:"library"`
			Files   []string `json:"files"`
			Applied bool     `json:"applied"`
		}{target.Agent.Name, r.Dir, plan.Files(), apply})
	}
	files, own := plan.Diff()
	if err := diff.Write(a.stdout, files, diff.Options{Color: a.hasColor(a.stdout), Terminal: true}); err != nil {
		return err
	}
	for _, line := range own {
		a.printf("%s\n", line)
	}
	a.printSetup(target.Agent, r.Dir, plan.Empty(), remove, apply)
	if apply && !remove {
		return a.offerSchedule(c.Context, r)
	}
	return nil
}

func planSetup(r *repo.Repo, target setup.Target, remove bool) (plan *setup.Plan, err error) {
	if target.Program, err = hooks.Program(); err != nil {
		return nil, err
	}
	target.Location = r.Location
	if remove {
		if err := r.RequirePerson("turn its hooks off"); err != nil {
			return nil, err
		}
		return target.Remove()
	}
	if _, err := os.Stat(r.Home); err != nil && (target.Agent.OwnsHome || r.InHome) {
		return nil, hint.Errorf("for Hermes, set HERMES_HOME; for another agent, name its skills folder with --dir",
			"there is no Hermes home at %s", r.Home)
	}
	plan, err = target.Install()
	if err != nil || plan.Empty() || !r.Caller.Agent {
		return plan, err
	}
	if target.MentionsHook() {
		return nil, r.RequirePerson("change its hooks")
	}
	return plan, nil
}

func applySetup(ctx context.Context, r *repo.Repo, plan *setup.Plan, remove bool) error {
	if remove {
		if !plan.Empty() {
			hooks.Forget(r)
		}
	} else if err := r.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil }); err != nil {
		return err
	}
	return plan.Apply(ctx)
}

func (a *app) printSetup(who *agent.Agent, library string, unchanged, remove, applied bool) {
	switch {
	case unchanged && remove:
		a.printf("%s has no hook for %s.\n", who.Name, library)
	case unchanged:
		a.printf("%s already calls the hook for %s.\n", who.Name, library)
	case !applied:
		a.printf("\nDry run: nothing was changed.\n")
	case remove:
		a.printf("\nOnce %s is restarted, only the git hooks keep it off the locked skills in %s.\n", who.Name, library)
	default:
		a.printf("\n%s now calls the hook for %s. Undo with: %s\n%s\n", who.Name, library,
			a.command("setup", who.Name, "--remove"), who.Hooks.Restart)
	}
}
