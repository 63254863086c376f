package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/install"
	"curator/internal/install/hub"
	"curator/internal/secrets"
	"curator/internal/text"
)

func (a *app) searchCommand() *cli.Command {
	return &cli.Command{
		Name:      "search",
		Usage:     "look for skills in the hubs and taps",
		ArgsUsage: "WORDS...",
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name: "source", Value: "all",
				Usage: "search only this `SOURCE`: " + strings.Join(hub.SearchSources(), ", "),
			},
			&cli.BoolFlag{Name: "refresh", Usage: "do not use the listings of the last hour"},
			&cli.UintFlag{Name: "limit", Value: 25, Usage: "show at most `N` skills"},
		},
		Action: a.search,
	}
}

func (a *app) search(c *cli.Context) error {
	only := strings.NewReplacer("all", "", "skills-sh", string(hub.SkillsSh)).Replace(c.String("source"))
	if only != "" && !slices.Contains(hub.SearchSources(), only) {
		return wrongCallf(c, "unknown source %q", c.String("source"))
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	taps, err := install.Taps(r.StateDir())
	a.warn(err)
	a.progress("Searching…")
	client := a.hubClient(r)
	defer client.Close()
	hits, failures := client.Search(c.Context,
		hub.Query{Words: strings.Join(c.Args().Slice(), " "), Only: only, Taps: taps, Refresh: c.Bool("refresh")})
	if err := c.Err(); err != nil {
		return err
	}
	for _, failure := range failures {
		a.warn(errors.New(secrets.Excerpt(failure.Error(), 200)))
	}
	if limit := int(c.Uint("limit")); len(hits) > limit {
		a.note("Showing %d of %d. See more with --limit.", limit, len(hits))
		hits = hits[:limit]
	}
	if err := a.printListings(hits); err != nil || len(hits) > 0 || len(failures) == 0 {
		return err
	}
	// With sources down, "nothing found" is not an answer.
	return silentExit(exitFailure)
}

func (a *app) printListings(listings []hub.Listing) error {
	rows := [][]string{{"NAME", "INSTALL AS", "DESCRIPTION"}}
	for _, l := range listings {
		rows = append(rows, []string{text.Cut(l.Name, 40), l.Identifier, text.Cut(text.Line(l.Description), 70)})
	}
	return a.printList(append([]hub.Listing{}, listings...), rows, "No skills found.")
}
