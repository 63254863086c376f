package console

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes/stores"
	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	rowsPerPage     = 50
	messagesPerPage = 100
	messageChars    = 12_000
)

type sessionList struct {
	Sessions []sessionRow `json:"sessions"`
	Total    int          `json:"total"`
	Sources  []facet      `json:"sources"`
	Pager    pager        `json:"pager"`
	Messages *messageHits `json:"messages,omitempty"`
}

type sessionRow struct {
	session
	Skills []link `json:"skills"`
}

func sessionsView(r *request) (any, error) {
	a, lib := read(r, &r.activity), readQuietly(r, &r.lib)
	sessions := a.byLastActivity
	if tool := r.query.Get("tool"); tool != "" {
		sessions = convert(a.callers[tool], func(id string) *session { return a.byID[id] })
	}
	words, source, sources := r.search(), r.query.Get("source"), map[string]int{}
	sessions = keep(sessions, func(s *session) bool {
		if s == nil || !words.finds(s.searchable) {
			return false
		}
		sources[s.Source]++
		return allows(source, s.Source)
	})
	list := sessionList{Total: len(sessions), Sources: r.facets("source", sources), Messages: r.searchMessages(a)}
	size := rowsPerPage
	if list.Messages != nil {
		// The messages follow, and must not be screens away.
		size = titlesPerPage
	}
	sessions, list.Pager = paginate(r, sessions, size)
	list.Sessions = convert(sessions, func(s *session) sessionRow {
		return sessionRow{*s, lib.links(first(s.skills, 3))}
	})
	return list, nil
}

type sessionPage struct {
	Session  sessionRow `json:"session"`
	Parent   link       `json:"parent,omitzero"`
	Children []link     `json:"children"`
	// StartedBy is the cron job or the task that ran the session.
	StartedBy link `json:"started_by,omitzero"`
	// Failure says why that run or attempt failed.
	Failure    string      `json:"failure,omitempty"`
	Changes    []changeRow `json:"changes"`
	Transcript []message   `json:"transcript"`
	Pager      pager       `json:"pager"`
}

type message struct {
	ID        int64      `json:"id"`
	Role      string     `json:"role"`
	Time      time.Time  `json:"time,omitzero"`
	State     string     `json:"state,omitempty"`
	Text      string     `json:"text"`
	Reasoning string     `json:"reasoning,omitempty"`
	Calls     []toolCall `json:"calls,omitempty"`
	// Empty marks an answer in which the model said nothing.
	Empty bool `json:"empty,omitempty"`
	// Whole leads to the message in full, if something in it was cut.
	Whole string `json:"whole,omitempty"`
	Open  bool   `json:"-"`
}

type toolCall struct {
	Tool      string         `json:"tool"`
	Summary   string         `json:"summary"`
	Arguments []argument     `json:"arguments"`
	Edits     []skillEdit    `json:"edits,omitempty"`
	Result    string         `json:"result"`
	Fields    []argument     `json:"-"`
	Outcome   stores.Outcome `json:"outcome"`
	Error     string         `json:"error,omitempty"`

	call     stores.Call
	answered bool
}

type argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type skillEdit struct {
	Verb  string `json:"verb"`
	Skill link   `json:"skill"`
	Lines []line `json:"lines,omitempty"`
}

func sessionView(r *request) (any, error) {
	a, lib := read(r, &r.activity), readQuietly(r, &r.lib)
	s := a.byID[r.http.PathValue("id")]
	if s == nil {
		return nil, notFound("Hermes has no such session. It may have been pruned, or held by another agent.")
	}
	at := int64(r.number("at"))
	stored, err := stores.ReadTranscript(r.http.Context(), r.Home, s.ID, r.number("page"), messagesPerPage, at)
	r.note(err)
	p := sessionPage{
		Session: sessionRow{*s, lib.links(s.skills)}, Parent: a.link(s.Parent),
		Children: convert(first(a.children[s.ID], rowsPerPage), func(child *session) link { return a.link(child.ID) }),
		Changes:  r.changeRows(first(lib.bySession[s.ID], rowsPerPage)), Pager: r.pagerAt(stored.Page, stored.Pages),
	}
	r.addStarter(&p, s)
	for _, m := range stored.Messages {
		if last := len(p.Transcript) - 1; m.Role == "tool" && last >= 0 && p.Transcript[last].answer(m) {
			continue
		}
		p.Transcript = append(p.Transcript, message{
			ID: m.ID, Role: m.Role, Time: m.Time, State: m.State, Text: m.Text, Reasoning: m.Reasoning,
			Open: m.ID == at, Empty: m.IsEmptyResponse(),
			Calls: convert(m.Calls, func(call stores.Call) toolCall { return describeCall(call, lib) }),
		})
	}
	for i := range p.Transcript {
		if m := &p.Transcript[i]; !m.Open && m.shorten() {
			m.Whole = messageURL(s.ID, m.ID)
		}
	}
	return p, nil
}

// addStarter adds what the cron job or the task that ran a session knows of it.
func (r *request) addStarter(p *sessionPage, s *session) {
	if id := cronJobOf(s.ID); id != "" {
		if j := readQuietly(r, &r.schedule).job(id); j != nil {
			p.StartedBy = link{j.Name, j.URL}
			if run := j.runOf(s); run != nil {
				p.Failure = run.reason()
			}
		}
		return
	}
	t, attempt := readQuietly(r, &r.board).attemptOf(readQuietly(r, &r.activity), s)
	if t == nil {
		return
	}
	p.StartedBy = link{t.Title, t.URL}
	if attempt.Failed() {
		p.Failure = cmp.Or(attempt.Error, attempt.Outcome)
	}
	// A worker gets its task's skills in the system prompt.
	for _, skill := range readQuietly(r, &r.lib).links(t.Skills) {
		if !slices.Contains(p.Session.Skills, skill) {
			p.Session.Skills = append(p.Session.Skills, skill)
		}
	}
}

// answer gives a result to the call that waits for it, if m made one.
func (m *message) answer(result stores.Message) bool {
	for i := range m.Calls {
		if c := &m.Calls[i]; !c.answered && c.call.AnsweredBy(result.CallID, result.Tool) {
			c.Outcome, c.Error = stores.ReadResult(result.Text)
			c.answered, c.Error, c.Result = true, gist(c.Error), indented(result.Text)
			c.Fields = resultFields(result.Text)
			return true
		}
	}
	return false
}

func (m *message) shorten() (cut bool) {
	shorten := func(s *string) {
		if len(*s) > messageChars {
			whole := secrets.Mask(*s)
			*s = text.Cut(whole, messageChars)
			cut = cut || *s != whole
		}
	}
	shorten(&m.Text)
	shorten(&m.Reasoning)
	for i := range m.Calls {
		shorten(&m.Calls[i].Result)
		for _, list := range [][]argument{m.Calls[i].Arguments, m.Calls[i].Fields} {
			for j := range list {
				shorten(&list[j].Value)
			}
		}
	}
	return cut
}

func describeCall(call stores.Call, lib *libraryState) toolCall {
	c := toolCall{Tool: call.Tool, Arguments: arguments(call.Arguments), call: call}
	var summary []string
	for _, op := range call.SkillOps() {
		summary = append(summary, skillVerb(op)+" "+op.Name)
		c.Edits = append(c.Edits, skillEdit{skillVerb(op), lib.link(op.Name), snippetDiff(op.OldString, op.NewString)})
	}
	if len(summary) == 0 {
		// The shortest arguments, such as a path or a command, say most.
		summary = convert(c.Arguments, func(a argument) string { return a.Value })
		slices.SortStableFunc(summary, func(a, b string) int { return len(a) - len(b) })
	}
	c.Summary = excerpt(strings.Join(summary, " · "), 140)
	return c
}

// arguments masks before it takes the JSON apart, as a name such as "password" is what gives its value away.
func arguments(encoded string) []argument {
	var fields map[string]json.RawMessage
	encoded = secrets.Mask(encoded)
	if json.Unmarshal([]byte(encoded), &fields) != nil {
		return []argument{{"arguments", encoded}}
	}
	return convert(slices.Sorted(maps.Keys(fields)), func(name string) argument {
		var value string
		if json.Unmarshal(fields[name], &value) != nil {
			value = indented(string(fields[name]))
		}
		if namesASecret(name) && len(value) >= 6 {
			value = secrets.Redacted
		}
		return argument{name, value}
	})
}

// namesASecret needs no look at the value: unlike prose, an argument called password is one.
func namesASecret(name string) bool {
	return slices.ContainsFunc([]string{
		"password", "passwd", "passphrase", "secret", "token", "api_key", "apikey",
		"authorization",
	},
		func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
}

func indented(s string) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(s), "", "  ") != nil {
		return s
	}
	return out.String()
}
