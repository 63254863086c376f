package main

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"curator/internal/agent"
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/text"
	"curator/repo"
)

// app is one invocation: its surroundings and its global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
	clock          func() time.Time

	// workDir helps to choose the library. It may be "".
	workDir string

	dir, profile string
	json         bool
	// reading is the library while a reading command reads it.
	reading *repo.View
	// paged takes the place of stdout while a result is gathered for the pager.
	paged io.Writer

	// mu guards stderr, and what it has shown.
	mu                sync.Mutex
	warned            map[string]bool
	progressShownAt   time.Time
	isProgressInPlace bool
	answers           *bufio.Reader
	// interrupted is closed by Ctrl-C.
	interrupted <-chan struct{}
}

func newApp() *app {
	workDir, _ := os.Getwd() // One that was deleted is in no library.
	return &app{
		stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv, clock: time.Now, workDir: workDir,
	}
}

// open finds the library and reads its settings. It touches neither skills nor git.
func (a *app) open() (*repo.Repo, error) {
	location, err := a.locate()
	if err != nil {
		return nil, err
	}
	return a.openAt(location)
}

func (a *app) openAt(location library.Location) (*repo.Repo, error) {
	loaded, err := settings.Load(location.Home, a.getenv)
	if err != nil {
		return nil, err
	}
	for _, warning := range loaded.Warnings {
		a.warn(errors.New(warning))
	}
	return repo.Open(repo.Options{
		Location: location,
		Settings: loaded,
		Getenv:   a.getenv,
		Caller:   agent.DetectCaller(a.getenv, loaded.StrictHooks, isTerminal(a.stdin) || isTerminal(a.stderr)),
		Clock:    a.clock,
		Warn:     a.warn,
		Prepare:  installGitHooks,
		OnFirstUse: func(gitDir string) {
			a.note("Putting %s under git. Its history is in %s.", location.Dir, gitDir)
		},
	})
}

// opened gives a command's action the library.
func (a *app) opened(action func(*cli.Context, *repo.Repo) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		r, err := a.open()
		if err != nil {
			return err
		}
		return action(c, r)
	}
}

// viewed gives a reading command's action the library.
func (a *app) viewed(action func(*cli.Context, *repo.View) error) cli.ActionFunc {
	return func(c *cli.Context) error { return a.read(func(v *repo.View) error { return action(c, v) }) }
}

// write runs a command that lands changes, and prints them. If none landed, it prints otherwise.
func (a *app) write(otherwise string, land func(*repo.Repo) ([]change.Landed, error)) error {
	r, err := a.open()
	if err != nil {
		return err
	}
	landed, err := land(r)
	if err != nil {
		return err
	}
	return a.printLanded(landed, otherwise)
}

// read runs a reading command. A damaged state file fails it: the answer would be wrong.
func (a *app) read(fn func(*repo.View) error) error {
	r, err := a.open()
	if err != nil {
		return err
	}
	view, err := r.View()
	if err != nil {
		return err
	}
	err = view.Library.Damage
	if err == nil {
		a.warnOf(view)
		a.reading = view
		err = fn(view)
		a.reading = nil
	}
	return cmp.Or(view.Close(), err)
}

// failedRead is checked before anything is printed: a result that rests on a failed read is wrong.
func (a *app) failedRead() error {
	if a.reading == nil {
		return nil
	}
	return a.reading.Store.Err()
}

func (a *app) warnOf(view *repo.View) {
	for _, warning := range view.Library.Warnings {
		a.warn(warning)
	}
	a.warn(view.Obstacle())
	a.warn(view.Repo.Interruption())
}

// command spells a curator command for the user to paste, with the flags that chose this library.
func (a *app) command(args ...string) string {
	return "curator " + text.ShellWords(append(args, a.libraryFlags()...))
}
