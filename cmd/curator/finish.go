package main

import "github.com/urfave/cli/v2"

// finishingFirst is for a command that looks at the library to decide whether to write.
// It would otherwise judge by half a change, and might never reach the write that finishes it.
func (a *app) finishingFirst(command *cli.Command) *cli.Command {
	action := command.Action
	command.Action = func(c *cli.Context) error {
		if c.Bool("dry-run") || c.Bool("list") {
			return action(c)
		}
		r, err := a.open()
		if err == nil && r.IsInterrupted() {
			err = r.CatchUp(c.Context)
		}
		if err != nil {
			return err
		}
		return action(c)
	}
	return command
}
