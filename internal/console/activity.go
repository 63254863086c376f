package console

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes"
	"curator/internal/hermes/stores"
)

// activity is state.db, indexed so that no page has to scan the messages. Its lists are newest first.
type activity struct {
	sessions []*session
	byID     map[string]*session
	children map[string][]*session
	// byLastActivity has the sessions in the order of their latest messages.
	byLastActivity []*session
	// byJob and workers are keyed by the id of the cron job or the task that started a session.
	byJob, workers map[string][]*session
	tokens         stores.Tokens
	messages       int
	// dailyTokens is keyed by the local date on which a session began.
	dailyTokens map[string]stores.Tokens

	log *stores.CallLog
	// skillCalls are oldest first. bySkill is keyed by the last element of the name that the call used.
	skillCalls  []stores.SkillCall
	bySkill     map[string][]*stores.SkillCall
	memoryEdits []memoryEdit
	// callers lists the sessions that called a tool.
	callers map[string][]string

	sessionEvents, skillEvents, memoryEvents []event
}

type session struct {
	stores.Session
	// Label is the title, or else how the conversation opened.
	Label      string    `json:"label"`
	LastActive time.Time `json:"last_active,omitzero"`
	trace      stores.Trace
	searchable string
	skills     []string
}

type memoryEdit struct {
	call stores.Call
	stores.MemoryOp
}

func (s *Server) loadActivity(ctx context.Context, last *activity) (*activity, error) {
	a := &activity{
		byID: map[string]*session{}, children: map[string][]*session{}, dailyTokens: map[string]stores.Tokens{},
		bySkill: map[string][]*stores.SkillCall{}, callers: map[string][]string{},
		byJob: map[string][]*session{}, workers: map[string][]*session{},
		log: stores.NewCallLog(stores.SkillManage, stores.SkillView, stores.MemoryTool,
			stores.PatchTool, stores.WriteFileTool),
	}
	if last != nil {
		a.log = last.log
	}
	sessions, sessionsErr := stores.Sessions(ctx, s.Home)
	var logErr error
	a.log, logErr = a.log.Update(ctx, s.Home)
	for _, stored := range sessions {
		a.addSession(stored)
	}
	a.byLastActivity = slices.Clone(a.sessions)
	slices.SortStableFunc(a.byLastActivity, func(x, y *session) int { return y.LastActive.Compare(x.LastActive) })
	a.indexCalls()
	return a, cmp.Or(sessionsErr, logErr)
}

func (a *activity) addSession(stored stores.Session) {
	s := &session{Session: stored, Label: excerpt(cmp.Or(stored.Title, stored.Opening, stored.ID), 100)}
	s.searchable = searchable(s.Label, s.ID, s.Model, s.Source)
	a.sessions, a.byID[s.ID] = append(a.sessions, s), s
	a.children[s.Parent] = append(a.children[s.Parent], s)
	s.trace = a.log.Traces[s.ID]
	s.LastActive, s.skills = hermes.Latest(s.Started, s.trace.Last), slices.Clone(s.trace.Loaded)
	if id := cronJobOf(s.ID); id != "" {
		a.byJob[id] = append(a.byJob[id], s)
	}
	if id := s.trace.Task; id != "" {
		a.workers[id] = append(a.workers[id], s)
	}
	a.tokens.Add(s.Tokens)
	a.messages += s.Messages
	date := s.Started.Local().Format(time.DateOnly)
	day := a.dailyTokens[date]
	day.Add(s.Tokens)
	a.dailyTokens[date] = day
	a.sessionEvents = append(a.sessionEvents,
		event{Time: s.Started, Source: "session", Title: s.Label, URL: sessionURL(s.ID), Tag: s.Source})
	for _, day := range s.trace.Days {
		if day.Time.Local().Format(time.DateOnly) > date {
			a.sessionEvents = append(a.sessionEvents, event{
				Time: day.Time, Source: "session", Title: s.Label, URL: messageURL(s.ID, day.Message), Tag: "continued",
			})
		}
	}
}

func (a *activity) indexCalls() {
	called := map[[2]string]bool{}
	for _, call := range slices.Backward(a.log.Calls) {
		if pair := [2]string{call.Tool, call.Session}; !called[pair] {
			called[pair], a.callers[call.Tool] = true, append(a.callers[call.Tool], call.Session)
		}
		for _, op := range slices.Backward(call.SkillOps()) {
			a.skillCalls = append(a.skillCalls, stores.SkillCall{Call: call, SkillOp: op})
		}
		for _, op := range slices.Backward(call.MemoryOps()) {
			a.memoryEdits = append(a.memoryEdits, memoryEdit{call, op})
			a.memoryEvents = append(a.memoryEvents,
				callEvent(call, "memory", memoryVerb(op), excerpt(cmp.Or(op.Content, op.OldText), 160)))
		}
	}
	slices.Reverse(a.skillCalls)
	for i := range slices.Backward(a.skillCalls) {
		call := &a.skillCalls[i]
		key := path.Base(call.Name)
		a.bySkill[key] = append(a.bySkill[key], call)
		if s := a.byID[call.Session]; s != nil && !slices.Contains(s.skills, call.Name) {
			s.skills = append(s.skills, call.Name)
		}
		if call.Action != "view" {
			e := callEvent(call.Call, "skill", skillVerb(call.SkillOp)+" "+call.Name, "")
			e.skills = []string{call.Name}
			a.skillEvents = append(a.skillEvents, e)
		}
	}
	for _, events := range [][]event{a.sessionEvents, a.skillEvents, a.memoryEvents} {
		prepare(events)
	}
}

func callEvent(call stores.Call, source, title, detail string) event {
	e := event{
		Time: call.Time, Source: source, Title: title, Detail: detail,
		URL: messageURL(call.Session, call.Message), session: call.Session,
	}
	e.Tag = outcomeTag(call.Outcome)
	if call.Outcome == stores.Failed {
		e.Failed, e.Detail = true, excerpt(call.Error, 160)
	}
	return e
}

// outcomeTag qualifies a call that is not known to have worked.
func outcomeTag(outcome stores.Outcome) string {
	switch outcome {
	case stores.Succeeded:
		return ""
	case stores.Unknown:
		return "unconfirmed"
	}
	return string(outcome)
}

func skillVerb(op stores.SkillOp) string {
	switch op.Action {
	case "view":
		return "Read"
	case "edit":
		return "Rewrite"
	case "write_file":
		return "Write " + op.FilePath + " in"
	case "remove_file":
		return "Remove " + op.FilePath + " from"
	}
	return capitalized(cmp.Or(op.Action, "change"))
}

func memoryVerb(op stores.MemoryOp) string {
	if op.Target == "user" {
		return capitalized(op.Action) + " a note on the user"
	}
	return capitalized(op.Action) + " a memory"
}

func capitalized(word string) string {
	if word == "" || word[0] > 'z' {
		return word
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

// link names a session. One that Hermes has pruned, or that another agent had, leads nowhere.
func (a *activity) link(id string) link {
	if s := a.byID[id]; s != nil {
		return link{s.Label, sessionURL(id)}
	}
	return link{Text: id}
}

// callLink leads to the message that made a call.
func (a *activity) callLink(call stores.Call) link {
	return link{a.link(call.Session).Text, messageURL(call.Session, call.Message)}
}
