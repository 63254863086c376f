package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/library/layout"
)

type changeRow struct {
	ID       string    `json:"id"`
	Commit   string    `json:"commit"`
	URL      string    `json:"url"`
	Subject  string    `json:"subject"`
	Summary  string    `json:"summary"`
	Action   string    `json:"action"`
	Actor    string    `json:"actor"`
	Author   string    `json:"author,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Proposal bool      `json:"proposal"`
	Waits    string    `json:"waits,omitempty"`
	Undone   bool      `json:"undone"`
	Skills   []link    `json:"skills"`
	Session  link      `json:"session,omitzero"`
	// Causes are the tool calls behind a commit that names no session.
	Causes   []link    `json:"causes,omitempty"`
	Commands []command `json:"commands"`
	// Refusal says why the change cannot be undone now.
	Refusal string `json:"refusal,omitempty"`
	ShownID string `json:"-"`

	conflicts []conflict
}

type command struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

func (r *request) command(label string, words ...string) command {
	return command{label, r.Command(words...)}
}

func (r *request) changeRows(entries []*entry) []changeRow {
	lib, a := readQuietly(r, &r.lib), readQuietly(r, &r.activity)
	return convert(entries, func(e *entry) changeRow {
		row := changeRow{
			ID: e.ID, Commit: e.Commit.String(), URL: e.url(), Subject: e.Subject, Summary: excerpt(e.Reason, 200),
			Action: string(e.Action), Actor: string(e.Actor), Time: e.Time, Proposal: e.proposal != nil, Waits: e.Waits,
			Skills: lib.links(first(e.subjects(), 4)), Session: a.link(e.Session), ShownID: e.ShownID, Author: e.Author,
		}
		r.offer(&row, lib, e)
		return row
	})
}

// offer gives a row the commands that would work.
func (r *request) offer(row *changeRow, lib *libraryState, e *entry) {
	if e.proposal != nil {
		row.Commands = []command{r.command("Accept", "accept", e.ID), r.command("Reject", "reject", e.ID)}
		if row.conflicts = r.conflictsOf(lib, e); len(row.conflicts) > 0 {
			row.Commands[0] = r.command("Settle", "review", e.ID)
		}
		return
	}
	if e.Action.Kind().Begins {
		return
	}
	switch err := lib.undoError(r.http.Context(), e); {
	case err == nil:
		row.Commands = []command{r.command("Undo", "revert", e.ShownID)}
	case errors.Is(err, change.ErrUndone):
		row.Undone = true
	default:
		row.Refusal = err.Error()
	}
}

// decideAll offers one decision on a list of proposals. A filtered list names them, so that no hidden one is decided.
func (r *request) decideAll(proposals []*entry, isFiltered bool) (commands []command) {
	// Naming one of the others would give the consent that it waits for.
	plain := keep(proposals, func(e *entry) bool { return e.proposal.Approval != change.OneByOne })
	add := func(label, verb string, chosen []*entry) {
		which := []string{"--all"}
		if isFiltered {
			which = convert(chosen, func(e *entry) string { return e.ID })
		}
		switch {
		case len(chosen) == 0:
			return
		case len(chosen) < len(proposals):
			label += fmt.Sprintf(" %d of %d (the rest need a decision each)", len(chosen), len(proposals))
		case isFiltered:
			label += fmt.Sprintf(" the %d found", len(chosen))
		default:
			label += " all"
		}
		commands = append(commands, r.command(label, append([]string{verb}, which...)...))
	}
	add("Accept", "accept", plain)
	add("Reject", "reject", proposals)
	return commands
}

type changeList struct {
	Tab      string      `json:"tab"`
	Changes  []changeRow `json:"changes"`
	Runs     []event     `json:"runs"`
	Tabs     []facet     `json:"tabs"`
	Actors   []facet     `json:"actors"`
	Actions  []facet     `json:"actions"`
	Commands []command   `json:"commands"`
	// Unknown says that the history could not be read.
	Unknown  bool  `json:"-"`
	Filtered bool  `json:"-"`
	Pager    pager `json:"pager"`
}

func changesView(r *request) (any, error) {
	lib, words := read(r, &r.lib), r.search()
	actor, action := r.query.Get("actor"), r.query.Get("action")
	list := changeList{Tab: r.query.Get("tab"), Filtered: len(words) > 0 || actor+action != ""}
	if !slices.Contains([]string{"proposals", "commits", "runs"}, list.Tab) {
		list.Tab = "commits"
		if len(lib.proposals) > 0 && !list.Filtered {
			list.Tab = "proposals"
		}
	}
	list.Unknown = isDamaged(r, &r.lib)
	r.query.Set("tab", list.Tab)
	list.Tabs = tabs("/changes", list.Tab,
		facet{Label: "Proposals", Count: len(lib.proposals)}, facet{Label: "Commits", Count: len(lib.commits)},
		facet{Label: "Runs", Count: len(lib.runEvents)})
	entries := lib.commits
	switch list.Tab {
	case "runs":
		list.Runs, list.Pager = paginate(r, matching(lib.runEvents, words), rowsPerPage)
		return list, nil
	case "proposals":
		entries = lib.proposals
	}
	actors, actions := map[string]int{}, map[string]int{}
	entries = keep(entries, func(e *entry) bool {
		found := words.finds(e.searchable)
		byActor, byAction := allows(actor, string(e.Actor)), allows(action, string(e.Action))
		if found && byAction {
			actors[string(e.Actor)]++
		}
		if found && byActor {
			actions[string(e.Action)]++
		}
		return found && byActor && byAction
	})
	if list.Tab == "commits" {
		list.Actors, list.Actions = r.facets("actor", actors), r.facets("action", actions)
	} else {
		list.Commands = r.decideAll(entries, list.Filtered)
	}
	entries, list.Pager = paginate(r, entries, rowsPerPage)
	list.Changes = r.changeRows(entries)
	return list, nil
}

// tabs links each tab by its label in lower case.
func tabs(page, active string, tabs ...facet) []facet {
	return convert(tabs, func(tab facet) facet {
		name := strings.ToLower(tab.Label)
		return facet{tab.Label, tab.Count, page + "?tab=" + name, name == active}
	})
}

type changePage struct {
	changeRow
	Reason     string     `json:"reason"`
	Details    []string   `json:"details"`
	MoreSkills int        `json:"more_skills"`
	Into       []link     `json:"into"`
	Run        link       `json:"run,omitzero"`
	Undoes     link       `json:"undoes,omitzero"`
	UndoneBy   link       `json:"undone_by,omitzero"`
	Conflicts  []conflict `json:"conflicts"`
	// Narrowed names the one skill whose files are shown, and leads to the whole change.
	Narrowed link     `json:"narrowed,omitzero"`
	Diff     diffPage `json:"diff"`
}

func changeView(r *request) (any, error) {
	const shownSkills = 12
	lib := read(r, &r.lib)
	e := lib.entry(r.http.PathValue("id"))
	if e == nil {
		return nil, notFound("There is no such change. If it was a proposal, it has been rejected or withdrawn.")
	}
	files, err := lib.filesOf(r.http.Context(), e)
	r.note(err)
	p := changePage{changeRow: r.changeRows([]*entry{e})[0], Reason: e.Reason, Details: first(files.Details, 100)}
	if !e.reverts.IsZero() {
		p.Undoes = lib.commit(e.reverts.String()).link()
	}
	p.Conflicts = p.conflicts
	if lib.isUndone(e) {
		p.UndoneBy = lib.undoneBy[e.Commit].link()
	}
	skills := keep(e.Skills, func(skill string) bool { return skill != e.Into })
	if e.Into != "" {
		p.Into = lib.links([]string{e.Into})
	}
	if e.Run != "" {
		p.Run = link{e.Run, runURL(e.Run)}
	}
	groups := files.groups
	skill := lib.byPath[r.query.Get("skill")]
	if skill == nil && len(e.Skills) == 1 {
		skill = lib.byPath[e.Skills[0]]
	}
	if skill != nil {
		if own := keep(groups, func(g diff.Group) bool {
			return slices.ContainsFunc(g.Files,
				skill.owns)
		}); r.query.Has("skill") && len(own) > 0 && len(own) < len(groups) {
			groups, skills, p.Narrowed = own, []string{skill.Path}, link{skill.Name, e.url()}
		}
		r.explainer(skill)(&p.changeRow, e)
	}
	p.Skills, p.MoreSkills = lib.links(first(skills, shownSkills)), max(len(skills)-shownSkills, 0)
	p.Diff = r.showDiff(groups)
	return p, nil
}

// owns reports whether a file is in the skill's folder, live or archived.
func (c *card) owns(f diff.File) bool {
	inside := func(side *diff.Side) bool {
		return side != nil && (layout.Within(side.Path, c.Path) || layout.Within(side.Path, c.livePath))
	}
	return inside(f.Old) || inside(f.New)
}
