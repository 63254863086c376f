package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/hooks/sandbox"
	"curator/internal/library"
	"curator/repo"
)

func (a *app) sandboxCommand() *cli.Command {
	return &cli.Command{
		Name:      "sandbox",
		Usage:     "run an agent with the locked skills read-only",
		ArgsUsage: "-- CMD...",
		Description: "Needs Linux and bubblewrap. It covers the skills that are locked when it starts, " +
			"and confines nothing else.",
		Action: func(c *cli.Context) error {
			var argv []string
			err := a.read(func(v *repo.View) (err error) {
				if !slices.ContainsFunc(v.Library.Skills, func(skill *library.Skill) bool { return skill.Locked }) {
					a.warn(errors.New("no skill is locked in " + v.Dir))
				}
				argv, err = sandbox.Command(c.Context, v.Library, c.Args().Slice())
				return err
			})
			if err != nil {
				return err
			}
			return sandbox.Exec(argv)
		},
	}
}
