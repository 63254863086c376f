package records

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes"
)

// Kind says how a record shows a use. The first three are views of the same loads, so they are never added up.
type Kind string

// The kinds of record.
const (
	// Named is a load by name, typed or by a tool.
	Named Kind = "named"
	// Located is the agent's note of where it found a skill that it loaded.
	Located Kind = "located"
	// Counted is the agent's own count of loads, by name.
	Counted Kind = "counted"
	// Opened is a call that read or ran files.
	Opened Kind = "opened"
)

// Target is what was used, as the record has it. [Summary.Usage] finds the skill.
type Target struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	// Paths are absolute. They are kept together so that one call counts once for a skill.
	Paths []string `json:"paths,omitempty"`
}

func (t Target) key() string {
	return string(t.Kind) + "\x00" + t.Name + "\x00" + strings.Join(t.Paths, "\x00")
}

// Tally is how often something was used, and when last.
type Tally struct {
	Count int       `json:"count"`
	Last  time.Time `json:"last,omitzero"`
}

func (t Tally) plus(other Tally) Tally {
	return Tally{Count: t.Count + other.Count, Last: hermes.Latest(t.Last, other.Last)}
}

// atLeast joins two tallies that may count the same uses.
func (t Tally) atLeast(other Tally) Tally {
	return Tally{Count: max(t.Count, other.Count), Last: hermes.Latest(t.Last, other.Last)}
}

// Total is the use of one target.
type Total struct {
	Target
	Tally
}

// History is what the records of one source have ever shown.
type History struct {
	Totals []Total `json:"totals,omitempty"`
	// Days are those with a session, in order.
	Days []Day `json:"days,omitempty"`
	// Prompts are the days on which a prompt was typed, in order. Which skills that led to may not be known.
	Prompts []Day `json:"prompts,omitempty"`
}

// Summary holds a history for each [Source.Dir]. Its JSON is a stored format.
type Summary map[string]History

// Days returns the days on which any of the sources had a session, in order.
func (s Summary) Days(sources []Source) []Day {
	var days []Day
	for _, source := range sources {
		days = joinDays(days, slices.Concat(s[source.Dir].Days, s[source.Dir].Prompts))
	}
	return days
}

// ReadFrom returns the day of the oldest session whose use of skills is known, or zero.
func (s Summary) ReadFrom(sources []Source) (from time.Time) {
	for _, source := range sources {
		if days := s[source.Dir].Days; len(days) > 0 && (from.IsZero() || days[0].Start().Before(from)) {
			from = days[0].Start()
		}
	}
	return from
}

func joinDays(a, b []Day) []Day {
	days := slices.Concat(a, b)
	slices.Sort(days)
	return slices.Compact(days)
}

// Summary returns all that is known: what s has read, joined to a summary that was kept, which may be nil.
func (s *State) Summary(kept Summary) Summary {
	joined := Summary{}
	for dir, history := range kept {
		joined[dir] = history
	}
	for dir, history := range s.head.Summary {
		joined[dir] = History{
			Totals:  s.joinTotals(dir, kept[dir].Totals),
			Days:    joinDays(history.Days, kept[dir].Days),
			Prompts: joinDays(history.Prompts, kept[dir].Prompts),
		}
	}
	return joined
}

// joinTotals adds to each kept total the uses after its last, as the cache may no longer hold the earlier ones.
func (s *State) joinTotals(dir string, kept []Total) []Total {
	totals := map[string]Total{}
	for _, total := range kept {
		totals[total.key()] = total
	}
	history := s.head.Summary[dir]
	for i, read := range history.Totals {
		key := read.key()
		old := totals[key]
		times := s.head.Times[dir][i]
		firstNew, _ := slices.BinarySearch(times, old.Last.UnixMilli()+1)
		old.Count += len(times) - firstNew
		totals[key] = Total{Target: read.Target, Tally: read.atLeast(old.Tally)}
	}
	return sortedTotals(totals)
}

func sortedTotals(byKey map[string]Total) []Total {
	var totals []Total
	for _, total := range byKey {
		totals = append(totals, total)
	}
	slices.SortFunc(totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), slices.Compare(a.Paths, b.Paths))
	})
	return totals
}
