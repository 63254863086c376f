package main

import (
	"github.com/urfave/cli/v2"

	"curator/internal/library"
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
		// Outer is the repository that the library lies in.
		Outer string `json:"outer,omitempty"`
	}{Library: r.Dir, Created: !r.Exists()}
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
	if err != nil {
		return err
	}
	// The write may have moved a nested repository.
	result.GitDir = r.GitDir()
	if outer := library.Enclosing(r.Dir); outer != nil {
		result.Outer = outer.Top
	}
	if r.Project != nil {
		a.printf("Tracking %s of the project %s.\nCommit them and their marks with the project: curator never does.\n",
			text.Count(result.Skills, "skill"), r.Project.Top)
		return a.printJSON(result)
	}
	if result.Outer != "" {
		a.note("The library is inside the repository %s, and keeps a history of its own. "+
			"Curator never writes to the outer one, and sync does not use its remote.", result.Outer)
	}
	if !result.Created {
		a.printf("%s is set up already, with %s on the branch %s.\n", result.Library,
			text.Count(result.Skills, "skill"), result.Branch)
		return a.printJSON(result)
	}
	a.printf("Tracking %s in %s, on the branch %s.\nNo skill was changed, so there is nothing to undo.\nNext: %s\n",
		text.Count(result.Skills, "skill"), result.Library, result.Branch, a.command("run", "--dry-run"))
	return a.printJSON(result)
}
