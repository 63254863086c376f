package main

import (
	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/agent"
	"curator/internal/settings"
	"curator/internal/text"
)

func (a *app) verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check that commits leave locked skills alone, in CI or a pre-receive hook",
		ArgsUsage: "[RANGE]",
		Description: `RANGE is such as origin/main..HEAD. A commit may change a locked skill, or end a lock or a pin, only if it has the trailer "Curator-Actor: user". ` +
			"Checks the current folder's repository if that has marks, and else the library.",
		Flags: []cli.Flag{&cli.BoolFlag{
			Name:  "staged",
			Usage: "check an agent's staged changes instead, as the pre-commit hook does",
		}},
		Action: a.verify,
	}
}

func (a *app) verify(c *cli.Context) error {
	if c.Bool("staged") == c.Args().Present() {
		return wrongCallf(c, "curator verify needs either RANGE or --staged")
	}
	// A checkout is verified even where no library can be chosen.
	at, _ := a.locate()
	r, err := a.openForHook(at.Dir)
	if err != nil {
		return err
	}
	dir := r.Dir
	if len(a.libraryFlags()) == 0 {
		dir = hooks.DefaultCheckout(c.Context, r, c.Bool("staged") || a.getenv("GIT_DIR") != "")
	}
	if c.Bool("staged") {
		loaded, err := settings.Load(r.Home, a.getenv)
		a.warn(err)
		return hooks.VerifyStaged(c.Context, dir,
			agent.DetectCaller(a.getenv, loaded.StrictHooks, isTerminal(a.stderr)))
	}
	commits, found, err := hooks.Verify(c.Context, dir, c.Args().First())
	if err != nil {
		return err
	}
	for _, v := range found {
		a.printf("%.8s %s\n", v.Commit, v.Problem)
	}
	if len(found) == 0 {
		a.printf("%s checked, and every lock holds.\n", text.Count(commits, "commit"))
	} else {
		a.note(`A person marks a change as theirs by making it with "curator edit", or with: git commit --trailer "Curator-Actor: user"`)
	}
	return a.conclude(append([]hooks.Violation{}, found...), len(found) > 0)
}
