package main

import (
	"errors"
	"os"

	"github.com/urfave/cli/v2"

	"curator/internal/console"
	"curator/internal/hint"
)

func addrFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "addr", Usage: "listen on this loopback `HOST:PORT`; port 0 is any free one",
		DefaultText: console.DefaultAddr + ", or a free port",
	}
}

func (a *app) serveCommand() *cli.Command {
	return &cli.Command{
		Name:        "serve",
		Usage:       "browse skills, changes and the agent's sessions in a read-only web console",
		Description: "It prints the address to open, which holds a token, and runs until it is interrupted.",
		Flags:       []cli.Flag{addrFlag()},
		Action:      func(c *cli.Context) error { return a.serve(c, a.command) },
	}
}

// serve reads no settings itself: the console shows what is damaged, where other commands stop.
func (a *app) serve(c *cli.Context, command func(args ...string) string) error {
	location, err := a.locate()
	if err != nil {
		return err
	}
	if _, err := os.Stat(location.Home); err != nil && location.InHome {
		return hint.Errorf("set HERMES_HOME, or look at a made-up home with: curator demo --serve",
			"there is no Hermes home at %s", location.Home)
	}
	if _, err := os.Stat(location.Dir); err != nil && !location.InHome {
		return hint.Wrap(err, "check the path given to --dir")
	}
	// A page's commands are pasted in any folder.
	a.workDir = ""
	if anywhere, _ := a.locate(); a.dir != "" || anywhere != location {
		a.dir = location.Dir
	}
	server, err := console.Listen(c.Context, c.String("addr"),
		console.Options{Location: location, Command: command, Getenv: a.getenv, Now: a.clock})
	if errors.Is(err, console.ErrAddr) {
		return wrongCallf(c, "%v", err)
	} else if err != nil {
		return err
	}
	a.printf("%s\n", server.URL())
	err = a.printJSON(map[string]string{"url": server.URL()})
	a.note("The console only reads. Press Ctrl-C to stop it.")
	return errors.Join(err, server.Serve(c.Context))
}
