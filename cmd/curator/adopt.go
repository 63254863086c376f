package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) adoptCommand() *cli.Command {
	return &cli.Command{
		Name:      "adopt",
		Usage:     "let runs curate your own skills without asking",
		ArgsUsage: "[SKILL...]",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all-unmanaged", Usage: "adopt every skill that list-unmanaged shows"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only list them"},
			yesFlag("do not ask"),
			reasonFlag(),
		},
		Action: a.adopt,
	}
}

func (a *app) adopt(c *cli.Context) error {
	all := c.Bool("all-unmanaged")
	if all == (c.NArg() > 0) {
		return wrongCallf(c, "either name skills or pass --all-unmanaged")
	}
	return a.read(func(v *repo.View) error {
		skills, err := v.Library.FindAll(c.Args().Slice())
		if all {
			skills = v.Library.Unmanaged()
		}
		switch {
		case err != nil:
			return err
		case c.Bool("dry-run") || len(skills) == 0:
			return a.printSkills(v, skills, "No skill is unmanaged.")
		}
		if err := a.confirm(!all || c.Bool("yes"), "Adopt "+text.Count(len(skills), "skill")+"?"); err != nil {
			return err
		}
		return a.setMark(c, library.Paths(skills), layout.Adopted, true)
	})
}
