package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/layout"
)

func (a *app) lockCommand() *cli.Command {
	return a.markCommand("lock", "keep agents and runs from changing skills", layout.Locked, true)
}

func (a *app) unlockCommand() *cli.Command {
	return a.markCommand("unlock", "end a lock", layout.Locked, false)
}
