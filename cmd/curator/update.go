package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/internal/install/hub"
)

func (a *app) updateCommand() *cli.Command {
	return &cli.Command{
		Name:      "update",
		Usage:     "merge new versions into installed skills, keeping local edits",
		ArgsUsage: "[SKILL...]",
		Flags: gateFlags(
			&cli.StringFlag{
				Name:  "ref",
				Usage: "move the skill to this branch, tag, commit or version `REF`; \"latest\" ends a pin",
			},
			&cli.BoolFlag{Name: "theirs", Usage: "where a file conflicts, take the source's; yours stays in history"},
		),
		Action: a.update,
	}
}

func (a *app) update(c *cli.Context) error {
	if c.IsSet("ref") && c.NArg() != 1 || c.Bool("theirs") && c.NArg() == 0 {
		return wrongCallf(c, "--ref needs one SKILL, and --theirs at least one")
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	a.progress("Fetching…")
	outcomes, err := install.Update(c.Context, r, hub.NewClient(r.Home, a.getenv), install.UpdateRequest{
		Skills: c.Args().Slice(), Ref: c.String("ref"), Theirs: c.Bool("theirs"), Options: gateOptions(c),
	})
	if err != nil {
		return err
	}
	var exit error
	results := []install.Result{}
	for _, outcome := range outcomes {
		results = append(results, outcome.Result)
		exit = cmp.Or(a.printInstalled(outcome.Result, c.Bool("dry-run")), exit)
		if outcome.Err != nil {
			a.report("error", outcome.Err)
			exit = cmp.Or[error](exit, silentExit(exitFailure))
		}
	}
	if len(results) == 0 {
		a.printf("No skill has a source to update from.\n")
	}
	return cmp.Or(a.printJSON(results), exit)
}
