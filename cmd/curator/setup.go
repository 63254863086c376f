package main

import (
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/agent"
	"curator/internal/diff"
	"curator/internal/library"
	"curator/internal/links"
	"curator/internal/schedule"
	"curator/internal/setup"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) setupCommand() *cli.Command {
	return &cli.Command{
		Name:      "setup",
		Usage:     "connect the agents: share the skills among them, and make locks hold",
		ArgsUsage: "[" + strings.Join(agent.Names(), "|") + "]",
		Description: "Finds the agents and their libraries, shows what it will do, and asks. " +
			"--dir or --profile limits it to one library. " +
			"With an agent's name it only installs that agent's hook, without asking. " +
			"For Hermes it also records consent, installs a plugin and turns the built-in curator off.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask"},
			&cli.BoolFlag{Name: "no-share", Usage: "install the hooks, and share no more libraries"},
			&cli.BoolFlag{Name: "remove", Usage: "undo it"},
			&cli.BoolFlag{Name: "dry-run", Usage: "show the diff and change nothing"},
		},
		Action: a.setup,
	}
}

type setupReport struct {
	// Agent and Library are the first of Agents and Libraries.
	Agent     string       `json:"agent"`
	Library   string       `json:"library"`
	Agents    []string     `json:"agents"`
	Libraries []string     `json:"libraries"`
	Files     []string     `json:"files"`
	Linked    []links.Step `json:"linked"`
	Unlinked  []links.Step `json:"unlinked"`
	Skipped   []links.Skip `json:"skipped"`
	Applied   bool         `json:"applied"`
}

func (a *app) setup(c *cli.Context) error {
	req := setup.Request{Agent: agent.Named(c.Args().First()), Remove: c.Bool("remove"), NoShare: c.Bool("no-share")}
	if req.Agent == nil && c.Args().Present() {
		names := agent.Names()
		choices := strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
		return wrongCallf(c, "unknown agent %q: choose %s", c.Args().First(), choices)
	}
	plan, err := a.planSetup(req)
	if err != nil {
		return err
	}
	if err := a.printSetupPlan(plan, req, c.Bool("dry-run")); err != nil {
		return err
	}
	apply := !c.Bool("dry-run")
	if apply && !plan.Empty() && req.Agent == nil && !req.Remove {
		if err := a.confirm(c.Bool("yes"), "Set this up?"); err != nil {
			return err
		}
	}
	if apply {
		if err := plan.Apply(c.Context); err != nil {
			return err
		}
	}
	for _, lib := range plan.Libraries {
		if apply && req.Remove && !plan.Empty() {
			hooks.Forget(lib.Repo)
		}
	}
	if a.json {
		return a.printJSON(newSetupReport(plan, apply))
	}
	a.printSetupOutcome(plan, req, apply)
	if apply && !req.Remove {
		return a.endSetup(c.Context, plan, req)
	}
	return nil
}

func (a *app) planSetup(req setup.Request) (*setup.Whole, error) {
	at, err := library.Locate(a.dir, a.profile, a.getenv)
	if err != nil {
		return nil, err
	}
	if req.Program, err = hooks.Program(); err != nil {
		return nil, err
	}
	if len(a.libraryFlags()) > 0 {
		req.Dir = at.Dir
	}
	req.Open = func(dir string) (*repo.Repo, error) {
		location, err := library.Locate(dir, a.profile, a.getenv)
		if err != nil {
			return nil, err
		}
		return a.openAt(location)
	}
	plan, err := setup.NewMachine(at, a.getenv).Plan(req)
	if err != nil {
		return nil, err
	}
	caller := agent.DetectCaller(a.getenv, false, false)
	if len(plan.Libraries) > 0 {
		caller = plan.Libraries[0].Caller
	}
	return plan, plan.Permit(caller)
}

func newSetupReport(plan *setup.Whole, applied bool) setupReport {
	report := setupReport{
		Agents: []string{}, Libraries: []string{}, Files: []string{}, Applied: applied,
		Linked: []links.Step{}, Unlinked: []links.Step{}, Skipped: []links.Skip{},
	}
	for _, h := range plan.Hooks {
		report.Agents = append(report.Agents, h.Agent.Name)
		report.Agent = report.Agents[0]
	}
	for _, edits := range plan.Edits() {
		report.Files = append(report.Files, edits.Files()...)
	}
	for _, lib := range plan.Libraries {
		report.Libraries = append(report.Libraries, lib.Dir)
		report.Library = report.Libraries[0]
		report.Linked = append(report.Linked, lib.Links.Make...)
		report.Unlinked = append(report.Unlinked, lib.Links.Remove...)
		report.Skipped = append(report.Skipped, lib.Links.Skipped...)
	}
	return report
}

// printSetupPlan names the files. For several agents, their diff would push the rest off the screen.
func (a *app) printSetupPlan(plan *setup.Whole, req setup.Request, isDry bool) error {
	switch {
	case a.json:
		return nil
	case req.Agent != nil || isDry:
		if err := a.printSetupDiff(plan); err != nil {
			return err
		}
	case !plan.Empty():
		for _, line := range plan.Describe() {
			a.printf("%s\n", line)
		}
		if !req.Remove {
			a.printf("See the diff with: %s\n", a.command("setup", "--dry-run"))
		}
	}
	for _, lib := range plan.Libraries {
		if lines := lib.Describe(); len(lines) > 0 && (req.Agent == nil || req.Remove) {
			a.printf("\n%s\n", a.style(bold, lib.Dir))
			for _, line := range lines {
				a.printf("  %s\n", text.Line(line))
			}
		}
	}
	return nil
}

func (a *app) printSetupDiff(plan *setup.Whole) error {
	for _, edits := range plan.Edits() {
		files, own := edits.Diff()
		if err := diff.Write(a.stdout, files, diff.Options{Color: a.hasColor(a.stdout), Terminal: true}); err != nil {
			return err
		}
		for _, line := range own {
			a.printf("%s\n", line)
		}
	}
	return nil
}

func (a *app) printSetupOutcome(plan *setup.Whole, req setup.Request, applied bool) {
	report := newSetupReport(plan, applied)
	undo := []string{"setup", "--remove"}
	if req.Agent != nil {
		undo = []string{"setup", req.Agent.Name, "--remove"}
	}
	who, what := strings.Join(report.Agents, ", "), strings.Join(report.Libraries, ", ")
	calls := "calls"
	if len(report.Agents) > 1 {
		calls = "call"
	}
	switch {
	case plan.Empty() && req.Remove:
		a.printf("There is no hook or link to remove.\n")
	case plan.Empty():
		a.printf("\n%s already %s the hook for %s.\n", who, calls, what)
	case !applied:
		a.printf("\nDry run: nothing was changed.\n")
	case req.Remove:
		a.printf("\nRemoved. Once an agent is restarted, only the git hooks keep it off the locked skills. " +
			"The skills and their history stay.\n")
	default:
		a.printf("\n%s now %s the hook for %s. Undo with: %s\n", who, calls, what, a.command(undo...))
		for _, h := range plan.Hooks {
			if !h.Empty() {
				a.printf("%s\n", h.Agent.Hooks.Restart)
			}
		}
	}
}

// endSetup speaks of the schedule. A setup that has asked once does not ask again.
func (a *app) endSetup(ctx context.Context, plan *setup.Whole, req setup.Request) error {
	at, _ := a.locate()
	for _, lib := range plan.Libraries {
		isChosen := at.Dir == lib.Dir
		if req.Agent != nil {
			if !isChosen {
				a.dir = lib.Dir
			}
			return a.offerSchedule(ctx, lib.Repo)
		}
		command := []string{"schedule", "install"}
		if !isChosen {
			command = slices.Concat(command, []string{"--dir", lib.Dir})
		}
		if !(schedule.Job{Location: lib.Location}).Read().IsScheduled(a.clock()) {
			a.printf("To curate %s unattended: %s\n", lib.Dir, a.command(command...))
		}
	}
	return nil
}
