package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/hermes/stores"
	"curator/internal/history"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

const blamedRevisions = 30

// writesTo returns the calls that changed a skill, newest first.
func (a *activity) writesTo(c *card) []stores.SkillCall {
	writes := keep(a.callsTo(c), func(call *stores.SkillCall) bool {
		return call.Action != "view" && call.Outcome == stores.Succeeded
	})
	return convert(writes, func(call *stores.SkillCall) stores.SkillCall { return *call })
}

// causesOf returns the calls whose edits a revision holds, newest first.
func (r *request) causesOf(c *card, revision *entry) []stores.SkillCall {
	writes := readQuietly(r, &r.activity).writesTo(c)
	if len(writes) == 0 || revision.proposal != nil {
		return nil
	}
	landed, skill := change.Load(readQuietly(r, &r.lib).view.Store, revision.Commit), c.Path
	if !change.HasSkill(landed.After, skill) {
		skill = c.livePath
	}
	slices.Reverse(writes)
	writes = history.Causes(landed, revision.Time, skill, writes)
	slices.Reverse(writes)
	return writes
}

// suspects returns the calls that can have brought in a line of some age, newest first. Besides a revision's causes,
// they are the calls since the revision before it: a later rewrite explains the revision, but not the lines it kept.
func (r *request) suspects(c *card, revisions []*entry, age int) []stores.SkillCall {
	writes := readQuietly(r, &r.activity).writesTo(c)
	if age > 0 {
		causes := r.causesOf(c, revisions[age-1])
		if len(causes) == 0 {
			return nil
		}
		writes = slices.Concat(causes, keep(writes, func(call stores.SkillCall) bool {
			return call.Message < causes[len(causes)-1].Message
		}))
	}
	return keep(writes, func(call stores.SkillCall) bool {
		return age == len(revisions) || call.Time.After(revisions[age].Time)
	})
}

// explain links a revision to the messages that caused it, the latest of each session.
func (r *request) explain(row *changeRow, c *card, revision *entry) {
	seen := map[string]bool{}
	for _, call := range r.causesOf(c, revision) {
		switch to := readQuietly(r, &r.activity).callLink(call.Call); {
		case seen[call.Session] || len(seen) == 5:
			continue
		case call.Session == revision.Session:
			row.Session = to
		default:
			row.Causes = append(row.Causes, to)
		}
		seen[call.Session] = true
	}
}

// passage is lines of a file that came from the same place.
type passage struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	// Change has no URL for lines that are not committed, or older than the revisions that were searched.
	Change  link      `json:"change"`
	Session link      `json:"session,omitzero"`
	Time    time.Time `json:"time,omitzero"`
}

// passages answers "why does it say that?": it gives each line its revision and its conversation.
func (r *request) passages(c *card, file, content string) []passage {
	lines := slices.Collect(strings.Lines(content))
	revisions := readQuietly(r, &r.lib).revisions(c)
	writes := map[int][]stores.SkillCall{}
	var found []passage
	for i, age := range r.lineAges(c, file, content, revisions) {
		p := passage{Line: i + 1, Text: lines[i], Change: link{Text: "Not committed"}}
		switch {
		case age > blamedRevisions:
			p.Change.Text = "An earlier revision"
		case age > 0:
			revision := revisions[age-1]
			p.Change, p.Time = link{revision.Subject, revision.urlFor(c)}, revision.Time
			p.Session = readQuietly(r, &r.activity).link(revision.Session)
		}
		if _, known := writes[age]; !known && age <= blamedRevisions {
			writes[age] = r.suspects(c, revisions, age)
		}
		if call := writerOf(writes[age], file, lines[i]); call != nil {
			p.Session, p.Time = readQuietly(r, &r.activity).callLink(call.Call), call.Time
		}
		if last := len(found) - 1; last >= 0 &&
			(strings.TrimSpace(p.Text) == "" || found[last].Change == p.Change && found[last].Session == p.Session) {
			found[last].Text += p.Text
		} else {
			found = append(found, p)
		}
	}
	return found
}

// lineAges gives, for each line, how many of the latest revisions have it.
func (r *request) lineAges(c *card, file, content string, revisions []*entry) []int {
	ages := make([]int, len(slices.Collect(strings.Lines(content))))
	// places says where each line is in the revision at hand, or -1.
	places := make([]int, len(ages))
	for i := range places {
		places[i] = i
	}
	for _, revision := range first(revisions, blamedRevisions+1) {
		tree := readQuietly(r, &r.lib).view.Store.TreeOf(revision.Commit)
		data := tree.Read(c.Path + "/" + file)
		if data == nil {
			data = tree.Read(c.livePath + "/" + file)
		}
		older := secrets.MaskIn(file, text.Decode(first(data, maxFileBytes)))
		earlier := earlierPlaces(older, content)
		for i, place := range places {
			if place >= 0 {
				places[i] = earlier[place]
				if places[i] >= 0 {
					ages[i]++
				}
			}
		}
		content = older
	}
	return ages
}

// earlierPlaces gives the index in before of each line of after, or -1 for a new line.
func earlierPlaces(before, after string) []int {
	var places []int
	for _, l := range diff.Script(before, after) {
		switch l.Op {
		case diff.Add:
			places = append(places, -1)
		case diff.Keep:
			places = append(places, l.Old-1)
		}
	}
	return places
}

// writerOf picks, from calls that are newest first, the one that brought a line in.
// A rewrite that only kept the line gives way to an older call that has it too.
func writerOf(calls []stores.SkillCall, file, line string) (writer *stores.SkillCall) {
	line = strings.TrimSpace(line)
	if line == "" {
		return nil
	}
	for _, call := range calls {
		if cmp.Or(call.FilePath, skillmd.FileName) != file {
			continue
		}
		if whole := call.Content + call.FileContent; whole != "" {
			if !strings.Contains(whole, line) {
				break
			}
			writer = &call
		}
		for piece := range strings.Lines(call.NewString) {
			piece = strings.TrimSpace(piece)
			if len(piece) > 3 && strings.Contains(line, piece) && !strings.Contains(call.OldString, piece) {
				return &call
			}
		}
	}
	return writer
}
