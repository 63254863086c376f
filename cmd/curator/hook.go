package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/settings"
	"curator/internal/setup"
	"curator/repo"
)

func (a *app) hookCommand() *cli.Command {
	return &cli.Command{
		Name:  "hook",
		Usage: "answer an agent's or git's hook; setup and init install these",
		Subcommands: []*cli.Command{
			{
				Name:  "agent",
				Usage: "judge a tool call, or repair and record after one",
				Description: `Reads the agent's payload on standard input. ` +
					`A block is exit 2 and {"decision":"block","reason":…}. All else exits 0.`,
				Action: func(c *cli.Context) error { return silentExit(a.agentHook(c.Context, setup.Served{})) },
			},
			{Name: "git", Usage: "answer one of git's hooks", ArgsUsage: "NAME [ARG...]", Action: a.gitHook},
			{Name: "project", Usage: "answer one of a project's git hooks", ArgsUsage: "NAME", Action: a.projectHook},
		},
	}
}

// installGitHooks is every repository's Prepare.
func installGitHooks(ctx context.Context, r *repo.Repo) error {
	program, err := hooks.Program()
	if err != nil {
		return err
	}
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	return hint.Wrap(hooks.InstallGit(ctx, r.Location, store, program),
		"locks need the git hooks; make "+r.GitDir()+" writable")
}

// openForHook is open without the settings, which cost time and can be broken.
func (a *app) openForHook(dir string) (*repo.Repo, error) {
	location, err := library.Locate(dir, a.profile, a.getenv)
	if err != nil {
		return nil, err
	}
	return repo.Open(repo.Options{Location: location, Clock: a.clock, Warn: a.warn, Prepare: installGitHooks})
}

// openAllForHook warns of a library that is out of order. The others are still served.
func (a *app) openAllForHook(dirs []string) (opened []*repo.Repo) {
	for _, dir := range dirs {
		r, err := a.openForHook(dir)
		a.warn(err)
		if r != nil {
			opened = append(opened, r)
		}
	}
	return opened
}

// warnOfPanic is deferred by hooks. A panic would exit 2, which blocks every tool.
func (a *app) warnOfPanic() {
	if fault := recover(); fault != nil {
		a.warn(fmt.Errorf("the hook failed, and lets this pass: %v", fault))
	}
}

func (a *app) agentHook(ctx context.Context, served setup.Served) (exit int) {
	defer a.warnOfPanic()
	call, reply, err := a.answerAgent(ctx, served)
	a.warn(err)
	// Hermes reads one line of JSON and nothing else.
	say := json.NewEncoder(a.stdout).Encode
	switch {
	case reply.Refusal != "":
		a.note("%s", reply.Refusal)
		a.warn(say(agent.Blocked(reply.Refusal)))
		return agent.ExitBlock
	case reply.Notice != "":
		a.warn(say(call.Notice(reply.Notice)))
	}
	return exitOK
}

func (a *app) answerAgent(ctx context.Context, served setup.Served) (call agent.Call, reply hooks.Reply, err error) {
	if isTerminal(a.stdin) {
		return call, reply, hint.Run("connect the agents with:", "setup").
			Errorf("the hook reads an agent's payload on standard input")
	}
	payload, err := io.ReadAll(a.stdin)
	if err != nil {
		return call, reply, err
	}
	if call, err = agent.ParseCall(payload); err != nil {
		return call, reply, err
	}
	if len(served.All()) == 0 {
		a.workDir = ""
		at, err := a.locate()
		if err != nil {
			return call, reply, err
		}
		served.Read = []string{at.Dir}
	}
	// No entry can name a project that has moved, a new clone or a new work tree.
	dirs := []string{cmp.Or(call.Dir, ".")}
	for _, who := range agent.All() {
		if started := a.getenv(who.ProjectVariable); started != "" && started != call.Dir {
			dirs = append(dirs, started)
		}
	}
	for _, dir := range dirs {
		for _, r := range a.openProjectForHook(dir) {
			served = served.With(r.Dir, !call.Agent().OwnsHome)
		}
	}
	// A script that is run at the top reaches a submodule's skills too.
	for _, dir := range dirs {
		for _, submodule := range library.Submodules(dir) {
			for _, r := range a.openProjectForHook(submodule) {
				served = served.With(r.Dir, false)
			}
		}
	}
	return call, hooks.AnswerAll(ctx, a.openAllForHook(served.Read), a.openAllForHook(served.Guarded), call), nil
}

// openProjectForHook opens the libraries of the projects that a folder is in.
func (a *app) openProjectForHook(dir string) []*repo.Repo {
	dir, _ = filepath.Abs(dir) // A folder that was deleted is in no project.
	opened := a.openAllForHook(library.ProjectLibraries(dir))
	return slices.DeleteFunc(opened, func(r *repo.Repo) bool { return r.Project == nil })
}

func (a *app) projectHook(c *cli.Context) error {
	defer a.warnOfPanic()
	var errs []error
	// Git runs a hook at the top of its work tree, which may lie in another.
	top := regular.RealPath(a.workDir)
	for _, r := range a.openProjectForHook(top) {
		if !library.SamePath(r.Project.Top, top) {
			continue
		}
		a.prepareForGit(r)
		errs = append(errs, hooks.AnswerProject(c.Context, r, c.Args().First(), a.getenv("GIT_INDEX_FILE")))
	}
	return errors.Join(errs...)
}

func (a *app) gitHook(c *cli.Context) error {
	defer a.warnOfPanic()
	r, err := a.openForHook(a.dir)
	if r == nil {
		return err
	}
	a.prepareForGit(r)
	return hooks.AnswerGit(c.Context, r, c.Args().First(), c.Args().Tail(), a.stdin)
}

// prepareForGit reads the settings, and finds out who is running git.
func (a *app) prepareForGit(r *repo.Repo) {
	var err error
	if r.Settings, err = settings.Load(r.Home, a.getenv); err != nil {
		a.warn(err)
		r.Settings = settings.Default()
	}
	r.Caller = agent.DetectCaller(a.getenv, r.Settings.StrictHooks, isTerminal(a.stderr))
}
