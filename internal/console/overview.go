package console

import (
	"curator/internal/hermes/stores"
)

type overview struct {
	Dir       string         `json:"dir"`
	Tracked   bool           `json:"tracked"`
	Skills    int            `json:"skills"`
	Badges    map[string]int `json:"badges"`
	Commits   int            `json:"commits"`
	Sessions  int            `json:"sessions"`
	Messages  int            `json:"messages"`
	Tasks     int            `json:"tasks"`
	Jobs      int            `json:"jobs"`
	Tokens    stores.Tokens  `json:"tokens"`
	Daily     tokenChart     `json:"daily_tokens"`
	Size      sizeChart      `json:"library_size"`
	Waiting   int            `json:"waiting"`
	Proposals []changeRow    `json:"proposals"`
	Drift     driftList      `json:"drift"`
	Recent    []event        `json:"recent"`

	Indexes []indexChart `json:"indexes"`
	LastRun *runSummary  `json:"last_run"`
	// Fetched are the latest of the restores that an agent asked for, and Conflicts the first of the open ones.
	Fetched        []changeRow `json:"fetched"`
	FetchedTotal   int         `json:"fetched_total"`
	Conflicts      []conflict  `json:"conflicts"`
	ConflictsTotal int         `json:"conflicts_total"`
	// Unknown names the sources that could not be read, whose counts say nothing: library, sessions, tasks and jobs.
	Unknown map[string]bool `json:"unknown"`
}

func overviewView(r *request) (any, error) {
	lib, a := read(r, &r.lib), read(r, &r.activity)
	// Without a repository, conversations are the only record of changes.
	recent := lib.commitEvents
	if len(recent) <= 1 {
		recent = newest([][]event{lib.commitEvents, lib.runEvents, a.skillEvents}, 0, 8)
	}
	var conflicts []conflict
	for _, e := range lib.proposals {
		conflicts = append(conflicts, r.conflictsOf(lib, e)...)
	}
	fetched := lib.fetched()
	return overview{
		Indexes: lib.indexCharts(r.Now()), LastRun: r.lastRun(lib),
		Fetched: r.toRead(first(fetched, 3)), FetchedTotal: len(fetched),
		Conflicts: first(conflicts, 3), ConflictsTotal: len(conflicts),
		Unknown: map[string]bool{
			"library": isDamaged(r, &r.lib), "sessions": isDamaged(r, &r.activity),
			"tasks": isDamaged(r, &r.board), "jobs": isDamaged(r, &r.schedule),
		},
		Dir: r.Dir, Tracked: len(lib.commits) > 0, Skills: lib.live, Badges: lib.badges, Commits: len(lib.commits),
		Sessions: len(a.sessions), Messages: a.messages, Tasks: len(readQuietly(r, &r.board).tasks),
		Jobs:   len(readQuietly(r, &r.schedule).jobs),
		Tokens: a.tokens, Daily: newTokenChart(a), Size: lib.size,
		Waiting: len(lib.proposals), Proposals: r.toRead(first(lib.proposals, 4)),
		Drift: r.driftList(6), Recent: r.linked(first(recent, 8)),
	}, nil
}

// toRead gives rows without commands: a change is to be read, on its own page, before it is accepted or undone.
func (r *request) toRead(entries []*entry) []changeRow {
	rows := r.changeRows(entries)
	for i := range rows {
		rows[i].Commands = nil
	}
	return rows
}
