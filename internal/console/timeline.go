package console

import (
	"fmt"
	"slices"
	"sort"
	"time"
)

// event is something that happened in any store.
type event struct {
	Time   time.Time `json:"time,omitzero"`
	Source string    `json:"source"`
	Title  string    `json:"title"`
	URL    string    `json:"url"`
	Detail string    `json:"detail,omitempty"`
	Tag    string    `json:"tag,omitempty"`
	Failed bool      `json:"failed,omitempty"`
	// Skills and Session are filled in for the events on a page: stores are loaded apart from each other.
	Skills  []link `json:"skills"`
	Session link   `json:"session,omitzero"`

	skills              []string
	session, searchable string
	// findSession is for an event whose own store may not name its session.
	findSession func(*activity) string
}

// prepare makes a source's events searchable, and puts the newest first.
func prepare(events []event) []event {
	for i, e := range events {
		events[i].searchable = searchable(append([]string{e.Title, e.Detail, e.Tag}, e.skills...)...)
	}
	slices.SortStableFunc(events, func(a, b event) int { return b.Time.Compare(a.Time) })
	return events
}

type timeline struct {
	Events  []event `json:"events"`
	Total   int     `json:"total"`
	Sources []facet `json:"sources"`
	Pager   pager   `json:"pager"`
	// Latest leads back from a date.
	Latest string `json:"-"`
}

func timelineView(r *request) (any, error) {
	var t timeline
	var streams [][]event
	words, wanted, counts := r.search(), r.query.Get("source"), map[string]int{}
	end := r.endOfDate()
	if !end.IsZero() {
		t.Latest = r.with("date", "")
	}
	for _, events := range r.eventStreams() {
		if !end.IsZero() {
			events = events[sort.Search(len(events), func(i int) bool { return events[i].Time.Before(end) }):]
		}
		count := len(events)
		if len(words) > 0 {
			events, count = firstMatching(events, words, max(r.number("page"), 1))
		}
		if len(events) == 0 {
			continue
		}
		counts[events[0].Source] += count
		if allows(wanted, events[0].Source) {
			streams, t.Total = append(streams, events), t.Total+count
		}
	}
	t.Sources = r.facets("source", counts)
	t.Pager = r.pagerAt(r.number("page"), (t.Total+rowsPerPage-1)/rowsPerPage)
	t.Events = r.linked(newest(streams, (t.Pager.Page-1)*rowsPerPage, rowsPerPage))
	return t, nil
}

// endOfDate is when the local day in the date parameter ends, or zero.
func (r *request) endOfDate() time.Time {
	date := r.query.Get("date")
	if date == "" {
		return time.Time{}
	}
	// Noon is a time that every day has, whatever its clocks do.
	noon, err := time.ParseInLocation(time.DateOnly+" 15", date+" 12", time.Local)
	if err != nil {
		r.note(fmt.Errorf("%q is not a date such as 2026-03-31, so the timeline starts at the latest event", date))
		return time.Time{}
	}
	end := time.Date(noon.Year(), noon.Month(), noon.Day()+1, 0, 0, 0, 0, time.Local)
	if end.Day() == noon.Day() {
		// The clocks skipped midnight.
		end = end.Add(time.Hour)
	}
	return end
}

func matching(events []event, words search) []event {
	return keep(events, func(e event) bool { return words.finds(e.searchable) })
}

// firstMatching counts every match, and copies only those that the first pages can show.
func firstMatching(events []event, words search, pages int) (found []event, count int) {
	for i := range events {
		if !words.finds(events[i].searchable) {
			continue
		}
		if count/rowsPerPage < pages {
			found = append(found, events[i])
		}
		count++
	}
	return found, count
}

func (r *request) eventStreams() [][]event {
	lib, a := read(r, &r.lib), read(r, &r.activity)
	return [][]event{
		lib.runEvents, lib.proposalEvents, lib.commitEvents, a.skillEvents, a.memoryEvents,
		read(r, &r.board).events, read(r, &r.schedule).events, a.sessionEvents,
	}
}

// newest merges sorted streams, only as far as it must.
func newest(streams [][]event, skip, limit int) []event {
	var merged []event
	for ; len(merged) < limit; skip-- {
		next := -1
		for i, stream := range streams {
			if len(stream) > 0 && (next < 0 || stream[0].Time.After(streams[next][0].Time)) {
				next = i
			}
		}
		if next < 0 {
			break
		}
		if skip <= 0 {
			merged = append(merged, streams[next][0])
		}
		streams[next] = streams[next][1:]
	}
	return merged
}

func (r *request) linked(events []event) []event {
	lib, a := readQuietly(r, &r.lib), readQuietly(r, &r.activity)
	return convert(events, func(e event) event {
		if e.findSession != nil {
			e.session = e.findSession(a)
		}
		e.Skills, e.Session = lib.links(first(e.skills, 4)), a.link(e.session)
		return e
	})
}
