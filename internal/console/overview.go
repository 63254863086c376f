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
}

func overviewView(r *request) (any, error) {
	lib, a := read(r, &r.lib), read(r, &r.activity)
	// Without a repository, conversations are the only record of changes.
	recent := lib.commitEvents
	if len(recent) <= 1 {
		recent = newest([][]event{lib.commitEvents, lib.runEvents, a.skillEvents}, 0, 8)
	}
	// A proposal is to be read before it is accepted, so its commands stay on its own page.
	proposals := r.changeRows(first(lib.proposals, 4))
	for i := range proposals {
		proposals[i].Commands = nil
	}
	return overview{
		Dir: r.Dir, Tracked: len(lib.commits) > 0, Skills: lib.live, Badges: lib.badges, Commits: len(lib.commits),
		Sessions: len(a.sessions), Messages: a.messages, Tasks: len(readQuietly(r, &r.board).tasks),
		Jobs:   len(readQuietly(r, &r.schedule).jobs),
		Tokens: a.tokens, Daily: newTokenChart(a), Size: lib.size,
		Waiting: len(lib.proposals), Proposals: proposals,
		Drift: r.driftList(6), Recent: r.linked(first(recent, 8)),
	}, nil
}
