package main

import (
	"io"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/review"
	"curator/repo"
)

func (a *app) showCommand() *cli.Command {
	return &cli.Command{
		Name:  "show",
		Usage: "show a change or a proposal as a diff",
		Description: "ID is a hash from log, a proposal's id or any git revision. " +
			"In a pipe the output is a patch that git apply takes.",
		ArgsUsage: "ID",
		Action:    a.viewed(a.show),
	}
}

func (a *app) show(c *cli.Context, v *repo.View) error {
	var found change.Landed
	p, err := review.Find(v.Queue, c.Args().First())
	switch {
	case err == nil && !a.json:
		return a.showProposal(c.Context, v, p)
	case err == nil:
		found, err = review.Show(c.Context, v, p)
	default:
		found, err = history.Find(c.Context, v, c.Args().First())
	}
	if err != nil {
		return err
	}
	at := v.Store.Commit(found.Commit).Time
	if a.json {
		return a.printJSON(struct {
			history.Entry
			Files   []changedFile   `json:"files"`
			Summary *change.Summary `json:"summary,omitempty"`
		}{history.NewEntry(found, at), changedFiles(history.Files(found)), found.Summary})
	}
	return a.page(func(w io.Writer) error {
		return a.writeChange(w, found.ShownID(), found, at.Local().Format("2006-01-02 15:04:05 -0700"))
	})
}

type changedFile struct {
	Path   string `json:"path"`
	Status string `json:"status"`
	From   string `json:"from,omitempty"`
}

func changedFiles(files []diff.File) []changedFile {
	changed := make([]changedFile, len(files))
	for i, file := range files {
		changed[i] = changedFile{Path: file.Path(), Status: file.Verb()}
		if file.Old != nil && file.Old.Path != file.Path() {
			changed[i].From = file.Old.Path
		}
	}
	return changed
}
