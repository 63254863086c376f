package records

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"curator/internal/hermes/stores"
)

// hermesFolder follows each skill that Hermes puts into a message.
var hermesFolder = regexp.MustCompile(`(?m)^\[Skill directory: (.+)\]$`)

// hermesUnattended are the sessions that go on while their owner is away, and so do not end a break.
// A subagent may be a job's. If it is a person's, that person's own session has marked the day.
var hermesUnattended = []string{"cron", "webhook", "subagent"}

func (s *sweep) hermes(ctx context.Context) {
	path := stores.StateDB(s.Dir)
	info, log := s.watch(path), s.watch(path+"-wal")
	if info == nil {
		return
	}
	at := s.before[s.relative(path)]
	// New rows are in the log until a checkpoint.
	now := stamp{Size: info.Size() + stampOf(log).Size, Modified: stampOf(info).Modified ^ stampOf(log).Modified}
	if at.Stamp == now {
		s.record(path, at, nil)
		return
	}
	found := findings{Source: s.Source}
	last, err := stores.EachActivity(ctx, s.Dir, stores.Mark{ID: at.Offset, Micros: at.Check}, found.hermesActivity)
	if err == nil {
		at = position{Stamp: now, Offset: last.ID, Check: last.Micros}
	} else if ctx.Err() == nil {
		s.fail(path, err)
	}
	s.record(path, at, &found)
}

func (f *findings) hermesActivity(a stores.Activity) {
	// Hermes's own curator reads every skill in order to judge it.
	if a.Source == "curator" {
		return
	}
	if !slices.Contains(hermesUnattended, a.Source) {
		f.session(a.Time)
	}
	typed := newCall("", a.Time, a.WorkDir)
	for _, name := range stores.LoadedSkills(a.Loaded) {
		f.named(typed, name)
	}
	for _, match := range hermesFolder.FindAllStringSubmatch(a.Loaded, -1) {
		f.located(typed, match[1])
	}
	for _, tool := range a.Calls {
		c := call{id: tool.ID, at: a.Time, workDir: a.WorkDir}
		if len(tool.ID) < randomID {
			// Compaction stores calls again under new times, so only the day helps to tell them apart.
			c.id = fmt.Sprint(a.Session, "\x00", tool.ID, "\x00", DayOf(a.Time))
		}
		f.tool(c, tool.Tool, gjson.Parse(tool.Arguments))
	}
}
