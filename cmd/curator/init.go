package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/text"
	"curator/repo"
)

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name:   "init",
		Usage:  "put the library under git, and change no skill",
		Action: a.opened(a.initialize),
	}
}

func (a *app) initialize(c *cli.Context, r *repo.Repo) error {
	result := struct {
		Library string `json:"library"`
		GitDir  string `json:"git_dir"`
		Branch  string `json:"branch"`
		Skills  int    `json:"skills"`
		Created bool   `json:"created"`
	}{Library: r.Dir, GitDir: r.GitDir(), Created: !r.Exists()}
	var private repo.Private
	a.progress("reading the library")
	err := r.Write(c.Context, repo.Normal, func(tx *repo.Tx) error {
		result.Branch, result.Skills = tx.BranchName(), len(tx.Library.Skills)
		private = tx.Private.List()
		return nil
	})
	for _, line := range describePrivate(private) {
		a.note("%s", line)
	}
	switch {
	case err != nil:
		return err
	case !result.Created:
		a.printf("%s is set up already, with %s on the branch %s.\n", result.Library,
			text.Count(result.Skills, "skill"), result.Branch)
		return a.printJSON(result)
	}
	a.printf("Tracking %s in %s, on the branch %s.\nNo skill was changed, so there is nothing to undo.\nNext: %s\n",
		text.Count(result.Skills, "skill"), result.Library, result.Branch, a.command("run", "--dry-run"))
	return a.printJSON(result)
}
