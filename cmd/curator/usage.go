package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"curator/internal/agent"
	"curator/internal/agent/records"
	"curator/internal/cost"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) usageCommand() *cli.Command {
	return &cli.Command{
		Name:  "usage",
		Usage: "show how much each agent uses each skill",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "sort", Value: "activity", Usage: "`ORDER`: activity, recent or name"},
			&cli.StringFlag{
				Name:  "provenance",
				Usage: "show one `ORIGIN`: agent (all local skills, as in Hermes), user, bundled, hub or external",
			},
		},
		Action: a.usage,
	}
}

// usageRow has the fields of "hermes curator usage --json", and ours.
type usageRow struct {
	Name           string                `json:"name"`
	Path           string                `json:"path"`
	Origin         library.Origin        `json:"origin"`
	Provenance     library.Origin        `json:"provenance"`
	State          hermes.State          `json:"state"`
	Pinned         bool                  `json:"pinned"`
	Locked         bool                  `json:"locked"`
	UseCount       int                   `json:"use_count"`
	UsesByAgent    map[records.Agent]int `json:"uses_by_agent"`
	ViewCount      int                   `json:"view_count"`
	PatchCount     int                   `json:"patch_count"`
	ActivityCount  int                   `json:"activity_count"`
	CreatedAt      *string               `json:"created_at"`
	LastUsedAt     *string               `json:"last_used_at"`
	LastViewedAt   *string               `json:"last_viewed_at"`
	LastPatchedAt  *string               `json:"last_patched_at"`
	LastActivityAt *string               `json:"last_activity_at"`
	// Tokens is its share of each agent's index. Only usage sets it.
	Tokens map[string]int `json:"tokens,omitempty"`
}

func newUsageRow(skill *library.Skill) usageRow {
	record, counts := skill.Record, skill.Counts()
	return usageRow{
		Name: skill.Name, Path: skill.Path, Origin: skill.Origin, Provenance: provenance(skill), State: skill.State,
		Pinned: skill.Pinned, Locked: skill.Locked,
		UseCount: skill.Uses(), UsesByAgent: usesByAgent(skill),
		ViewCount: counts.Views, PatchCount: counts.Patches, ActivityCount: skill.Activity(),
		CreatedAt: timeOrNull(record.Created), LastUsedAt: timeOrNull(skill.LastUsed()),
		LastViewedAt:  timeOrNull(record.LastViewed),
		LastPatchedAt: timeOrNull(record.LastPatched), LastActivityAt: timeOrNull(skill.LastActivity()),
	}
}

func usesByAgent(skill *library.Skill) map[records.Agent]int {
	uses := map[records.Agent]int{}
	for by, tally := range skill.Use.By {
		uses[by] = tally.Count
	}
	return uses
}

func describeUses(skill *library.Skill) string {
	var parts []string
	for _, name := range agent.Names() {
		if count := skill.Use.By[records.Agent(name)].Count; count > 0 {
			parts = append(parts, name+" "+strconv.Itoa(count))
		}
	}
	if count := skill.Uses() - skill.OwnCounts().Uses; count > 0 {
		parts = append(parts, "other machines "+strconv.Itoa(count))
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

// provenance is the origin as Hermes names it: it calls every local skill the agent's.
func provenance(skill *library.Skill) library.Origin {
	if skill.IsLocal() {
		return library.Agent
	}
	return skill.Origin
}

func timeOrNull(t time.Time) *string {
	if t.IsZero() {
		return nil
	}
	return new(hermes.FormatTime(t))
}

func (a *app) usage(c *cli.Context) error {
	order, ok := map[string]func(x, y *library.Skill) int{
		"activity": library.MostActiveFirst,
		"recent":   library.MostRecentFirst,
		"name":     func(x, y *library.Skill) int { return cmp.Compare(x.Name, y.Name) },
	}[c.String("sort")]
	if !ok {
		return wrongCallf(c, "--sort takes activity, recent or name")
	}
	origin := library.Origin(c.String("provenance"))
	if origin != "" && !slices.Contains(allOrigins, origin) {
		return wrongCallf(c, "--provenance takes agent, user, bundled, hub or external")
	}
	return a.read(func(v *repo.View) error {
		if err := v.Library.UseUnknown; err != nil {
			v.Warn(err)
		}
		entries := []usageRow{}
		rows := [][]string{{"SKILL", "ORIGIN", "USES", "BY", "VIEWS", "PATCHES", "LAST ACTIVE"}}
		indexes := cost.Load(v)
		shares := indexes.Shares()
		for _, name := range indexes.Agents() {
			rows[0] = append(rows[0], strings.ToUpper(name)+" TOKENS")
		}
		for _, skill := range slices.SortedStableFunc(slices.Values(v.Library.Skills), order) {
			if origin != "" && origin != skill.Origin && origin != provenance(skill) {
				continue
			}
			entry := newUsageRow(skill)
			entry.Tokens = shares[skill.Path]
			row := []string{
				skill.Path, string(skill.Origin), strconv.Itoa(skill.Uses()), describeUses(skill),
				strconv.Itoa(entry.ViewCount), strconv.Itoa(entry.PatchCount),
				text.Ago(skill.LastActivity(), v.Now),
			}
			for _, name := range indexes.Agents() {
				row = append(row, strconv.Itoa(entry.Tokens[name]))
			}
			entries, rows = append(entries, entry), append(rows, row)
		}
		return a.printList(entries, rows, "No skills.")
	})
}
