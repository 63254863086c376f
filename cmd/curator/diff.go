package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/library/layout"
	"curator/repo"
)

func (a *app) diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "show the edits that are not committed yet",
		ArgsUsage: "[SKILL]",
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "since", Value: "HEAD",
			Usage: "compare with a change, a `COMMIT` or a date",
		}},
		Action: a.viewed(a.diff),
	}
}

func (a *app) diff(c *cli.Context, v *repo.View) error {
	since, err := history.At(c.Context, v, c.String("since"))
	if err != nil {
		return err
	}
	before := v.Store.TreeOf(since)
	onDisk, err := v.OnDisk(c.Context)
	if err != nil {
		return err
	}
	files := history.Between(before, onDisk)
	if c.NArg() > 0 {
		path := v.Relative(c.Args().First())
		if skill, err := v.Library.Find(c.Args().First()); err == nil {
			path = skill.Path
		} else if !change.HasSkill(before, path) {
			return err
		}
		owns := func(tree gitstore.Tree, side *diff.Side) bool {
			return side != nil && layout.Within(side.Path, path) && change.Owner(tree, side.Path) == path
		}
		files = slices.DeleteFunc(files, func(file diff.File) bool {
			return !owns(before, file.Old) && !owns(onDisk, file.New)
		})
	}
	if a.json {
		return a.printJSON(changedFiles(files))
	}
	if len(files) == 0 && isTerminal(a.stdout) {
		a.note("No differences. For past changes, see: %s", a.command("log"))
		return nil
	}
	return a.page(func(w io.Writer) error { return a.writeDiff(w, files) })
}
