package main

import (
	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/library/layout"
	"curator/internal/status"
)

func (a *app) lockCommand() *cli.Command {
	command := a.markCommand("lock", "keep agents and runs from changing skills", layout.Locked, true)
	lock := command.Action
	command.Action = func(c *cli.Context) error {
		if err := lock(c); err != nil || a.json {
			return err
		}
		r, err := a.open()
		if err == nil && hooks.LastCall(r).IsZero() {
			a.printNotice(status.Checker{Command: a.command}.Unguarded(r))
		}
		return err
	}
	return command
}

func (a *app) unlockCommand() *cli.Command {
	return a.markCommand("unlock", "end a lock", layout.Locked, false)
}
