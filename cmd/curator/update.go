package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/repo"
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
	client := a.hubClient(r)
	defer client.Close()
	outcomes, err := install.Update(c.Context, r, client, install.UpdateRequest{
		Skills: c.Args().Slice(), Ref: c.String("ref"), Theirs: c.Bool("theirs"), Options: gateOptions(c),
		Open: func(dir string) (*repo.Repo, error) {
			defer a.within(dir)()
			return a.open()
		},
	})
	if err != nil {
		return err
	}
	results, exit := a.printOutcomes(outcomes, c.Bool("dry-run"))
	if len(results) == 0 {
		a.printf("No skill has a source to update from.\n")
	}
	return cmp.Or(a.printJSON(results), exit)
}
