package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"curator/internal/demo"
	"curator/internal/history"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) demoCommand() *cli.Command {
	return &cli.Command{
		Name:        "demo",
		Usage:       "curate a small made-up library in a temporary folder",
		Description: "It needs no model, and touches nothing of yours.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "keep", Usage: "keep the temporary home, to try more commands on it"},
			&cli.BoolFlag{Name: "serve", Usage: "show a few months of its life in the web console instead"},
			addrFlag(),
		},
		Action: a.demo,
	}
}

func (a *app) demo(c *cli.Context) error {
	dir, err := os.MkdirTemp("", "curator-demo-")
	if err != nil {
		return err
	}
	if !c.Bool("keep") {
		defer os.RemoveAll(dir)
	}
	home := filepath.Join(dir, ".hermes")
	t := tour{ctx: c.Context, app: a, env: map[string]string{
		"HOME": dir, "HERMES_HOME": home, "CURATOR_PAGER": " ", "NO_COLOR": a.getenv("NO_COLOR"),
		"TERM": a.getenv("TERM"),
	}}
	if c.Bool("serve") {
		return t.serve(c, home)
	}
	a.json = false // A tour has only text.
	if err := demo.Write(home, a.clock()); err != nil {
		return err
	}
	t.step("A made-up library, as an agent would leave it after a few months.", "list")
	t.step("A run archives what has been idle for 90 days, one commit each.", "run", "--yes")
	t.step("Three skills cover one subject. A model would find them; here we name them.",
		"merge", "pg-dump-nightly", "pg-restore-check", "pg-backup-rotate", "--into", "postgres-backups",
		"--description", "Dump, verify and rotate PostgreSQL backups.")
	merge := t.lastChange()
	t.step("The merge is one commit. Every file of every source is in the umbrella.", "show", merge)
	t.step("Any change can be undone alone, with this or with plain git revert.", "revert", merge)
	t.step("Nothing was lost, and the history says what happened.", "log")
	if t.err != nil {
		return t.err
	}
	if c.Bool("keep") {
		a.printf("\nTry more with: HERMES_HOME=%s curator status\n", text.ShellWord(home))
	}
	a.printf("\nTo see what it would do to your own skills, without changing them: curator run --dry-run\n")
	return nil
}

// tour runs real commands in the demo's home. After a failure it does nothing.
type tour struct {
	ctx context.Context
	app *app
	env map[string]string
	err error
}

func (t *tour) inDemo() *app {
	return &app{stdout: t.app.stdout, stderr: t.app.stderr, clock: t.app.clock, getenv: func(name string) string {
		return t.env[name]
	}}
}

func (t *tour) step(caption string, args ...string) {
	if t.err != nil {
		return
	}
	t.app.printf("\n%s\n%s\n", t.app.style(dim, "# "+caption), t.app.style(bold, "$ curator "+text.ShellWords(args)))
	if err := t.inDemo().execute(t.ctx, args); err != nil {
		t.err = fmt.Errorf("curator %s: %w", args[0], err)
	}
}

func (t *tour) serve(c *cli.Context, home string) error {
	if err := demo.WriteSeason(t.ctx, home, t.app.clock()); err != nil {
		return err
	}
	a := t.inDemo()
	a.json = t.app.json
	// A command that is copied from the demo must not reach the user's own library.
	return a.serve(c, func(args ...string) string {
		return "HERMES_HOME=" + text.ShellWord(home) + " " + a.command(args...)
	})
}

func (t *tour) lastChange() (id string) {
	if t.err == nil {
		t.err = t.inDemo().read(func(v *repo.View) error {
			last, err := history.Find(t.ctx, v, "HEAD")
			id = last.ShownID()
			return err
		})
	}
	return id
}
