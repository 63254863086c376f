package main

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"path/filepath"
	"runtime"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/shell"

	"curator/hooks"
	"curator/internal/hint"
	"curator/internal/interrupt"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/repo"
)

func (a *app) editCommand() *cli.Command {
	return &cli.Command{
		Name:      "edit",
		Usage:     "edit a skill, locked or not, and commit the result",
		ArgsUsage: "SKILL [FILE]",
		Description: "Opens SKILL.md, or FILE in the skill's folder, in $VISUAL or $EDITOR. While it is open, " +
			"no repair undoes a save.",
		Action: a.edit,
	}
}

func (a *app) edit(c *cli.Context) error {
	name := cmp.Or(c.Args().Get(1), skillmd.FileName)
	if !filepath.IsLocal(name) {
		return wrongCallf(c, "%s is not a file inside the skill", name)
	}
	var r *repo.Repo
	var skill *library.Skill
	if err := a.read(func(v *repo.View) (err error) {
		r = v.Repo
		skill, err = v.Library.Find(c.Args().First())
		return err
	}); err != nil {
		return err
	}
	file := path.Join(skill.Path, filepath.ToSlash(name))
	defer interrupt.Hold()() // What the editor saved is committed, whatever was pressed in it.
	landed, err := hooks.Edit(c.Context, r, skill.Path, file, func() error { return a.runEditor(r.Abs(file)) })
	if err != nil {
		return err
	}
	return a.printLanded(landed, "Nothing that git tracks has changed.")
}

func (a *app) runEditor(file string) error {
	const choose = "set EDITOR to an editor that waits until the file is closed, such as: code --wait"
	fallback := map[bool]string{true: "notepad", false: "vi"}[runtime.GOOS == "windows"]
	editor := cmp.Or(a.getenv("VISUAL"), a.getenv("EDITOR"))
	if editor == "" && !isTerminal(a.stdin) {
		return hint.Errorf(choose, "there is no terminal for an editor")
	}
	editor = cmp.Or(editor, fallback)
	argv := []string{editor}
	if _, err := exec.LookPath(editor); err != nil {
		argv, err = shell.Fields(editor, a.getenv)
		if err != nil || len(argv) == 0 {
			return hint.Errorf(choose, "cannot read the editor's command %q", editor)
		}
	}
	// Ctrl-C is the editor's.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	cmd := exec.Command(argv[0], append(argv[1:], file)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.stdin, a.stdout, a.stderr
	if err := cmd.Run(); err != nil {
		return hint.Errorf("anything that it saved is still on disk, uncommitted; "+choose, "the editor %s failed: %w",
			argv[0], err)
	}
	return nil
}
