package library

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/agent/records"
	"curator/internal/hermes"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// Evidence is what the agents' own records show, of any library.
type Evidence struct {
	Sources []records.Source
	Summary records.Summary
	// Readers says which skills each source's agent lists, by [records.Source.Dir].
	Readers map[string]Reach
	// Unreadable names the sources that could not be read.
	Unreadable error
}

// Merged is a skill that went into an umbrella.
type Merged struct{ Archive, Into string }

// Use is what is known of a skill's use on this machine.
type Use struct {
	// By is nil if nothing shows a use. An umbrella's includes that of its sources.
	By records.Usage
	// recorded is an umbrella's latest activity in the records of its sources.
	recorded time.Time
	calendar *calendar
	// elsewhere are the counts of other machines.
	elsewhere []Counts
}

// calendar says when the agents that list a skill were at work.
type calendar struct {
	// days are those with a session.
	days []records.Day
	// readFrom is how far back the records of use reach, or zero.
	readFrom time.Time
	// lastUse is the latest use of any skill.
	lastUse time.Time
}

// Uses counts the skill's uses by every agent and on every machine, each once.
func (s *Skill) Uses() int { return s.Counts().Uses }

// Activity counts uses, views and patches.
func (s *Skill) Activity() int {
	counts := s.Counts()
	return counts.Uses + counts.Views + counts.Patches
}

// LastUsed is the latest use by any agent on this machine, or zero.
func (s *Skill) LastUsed() time.Time { return hermes.Latest(s.Use.By.Total().Last, s.Record.LastUsed) }

// Idle is the time since [Skill.IdleSince], less the breaks that its agents took.
func (s *Skill) Idle(now time.Time) time.Duration {
	var when calendar
	if s.Use.calendar != nil {
		when = *s.Use.calendar
	}
	return records.Idle(s.IdleSince(now), now, when.days, when.lastUse)
}

// PauseStart is the end of the last day on which one of the skill's agents had a session, or now if that is sooner
// or unknown. The time since may yet turn out to be a break.
func (s *Skill) PauseStart(now time.Time) time.Time {
	if s.Use.calendar == nil {
		return now
	}
	for _, day := range slices.Backward(s.Use.calendar.days) {
		if day < records.DayOf(now) {
			return (day + 1).Start()
		}
		if day == records.DayOf(now) {
			break
		}
	}
	return now
}

// watchedSince is when a skill with no record began to be watched: when curator first saw it, or for one that was
// there before, as far back as the agents' records and its last edit allow.
func (s *Skill) watchedSince() time.Time {
	seen, from := s.Memory.FirstSeen, s.LastUsed()
	if from.IsZero() && s.Use.calendar != nil {
		from = s.Use.calendar.readFrom
	}
	if !s.Memory.Imported || from.IsZero() || from.After(seen) {
		return seen
	}
	info, err := os.Stat(filepath.Join(s.Dir, skillmd.FileName))
	if err != nil || info.ModTime().After(seen) {
		return seen
	}
	return hermes.Latest(from, info.ModTime())
}

// attachUse joins the agents' records to the counts of .usage.json.
func (l *Library) attachUse(seen Evidence, recalled Recalled) {
	l.UseUnknown = seen.Unreadable
	sources, heirs := l.mergedSkills(recalled.Merged)
	skills := slices.Concat(l.Skills, sources)
	for i, usage := range l.usageOf(seen, skills) {
		skills[i].Use.By = usage
	}
	for i, source := range sources {
		heirs[i].Use.By = heirs[i].Use.By.Plus(source.Use.By)
		heirs[i].Use.recorded = hermes.Latest(heirs[i].Use.recorded, source.Record.LastActivity())
		heirs[i].addCounts(recalled.Elsewhere[source.Path])
	}
	l.attachCalendars(seen)
}

func (l *Library) usageOf(seen Evidence, skills []*Skill) []records.Usage {
	known := make([]records.Skill, len(skills))
	for i, skill := range skills {
		known[i] = records.Skill{
			Name: skill.Name, Path: skill.Path, Dir: l.Abs(skill.Path),
			Counted: records.Tally{Count: skill.Record.Uses, Last: skill.Record.LastUsed},
		}
	}
	return seen.Summary.UsageIn(records.Library{
		Skills: known, Home: l.Home,
		// Where no agent is known to list a skill, a use too many does less harm than one too few.
		Lists: func(source records.Source, skill int) bool {
			path := skills[skill].Path
			return seen.Readers[source.Dir].has(path) || seen.readersOf(path) == ""
		},
	}, seen.Sources)
}

// readersOf lists the indexes of the sources whose agents list a skill, as runes, so that they can be a key.
func (e Evidence) readersOf(skill string) string {
	var readers []rune
	for i, source := range e.Sources {
		if e.Readers[source.Dir].has(skill) {
			readers = append(readers, rune(i))
		}
	}
	return string(readers)
}

// mergedSkills returns the skills that were merged away, as they were, and the live umbrella of each.
func (l *Library) mergedSkills(merged map[string]Merged) (sources, heirs []*Skill) {
	buffer := make([]byte, skillmd.NameWindow)
	for from, merge := range merged {
		into := merge.Into
		for hops := 0; l.At(into) == nil && into != "" && hops < len(merged); hops++ {
			into = merged[into].Into
		}
		heir := l.At(into)
		if heir == nil || l.At(from) != nil {
			continue
		}
		source := &Skill{Path: from, Dir: l.Abs(merge.Archive)}
		if source.Name, _ = readName(source, buffer); source.Name == "" {
			source.Name = path.Base(layout.Unarchived(from))
		}
		// An umbrella that took its source's name has that use already.
		if source.Name != heir.Name && source.Folder() != heir.Folder() {
			l.attachRecord(source)
			sources, heirs = append(sources, source), append(heirs, heir)
		}
	}
	return sources, heirs
}

func (l *Library) attachCalendars(seen Evidence) {
	lastUse := l.lastUse()
	calendars := map[string]*calendar{}
	for _, skill := range l.Skills {
		readers := seen.readersOf(skill.Path)
		if calendars[readers] == nil {
			var sources []records.Source
			for _, i := range readers {
				sources = append(sources, seen.Sources[i])
			}
			calendars[readers] = &calendar{
				days: seen.Summary.Days(sources), readFrom: seen.Summary.ReadFrom(sources), lastUse: lastUse,
			}
		}
		skill.Use.calendar = calendars[readers]
	}
}

// lastUse is the latest sign that an agent was at work: a use of any skill, also of one that has left, or else
// the writing of one. Jobs go on while their owner is away, so their skills give no sign.
func (l *Library) lastUse() time.Time {
	var used, written time.Time
	byJob := map[string]bool{}
	for _, skill := range l.Skills {
		if skill.CronJob == "" {
			used = hermes.Latest(used, skill.LastActivity())
			continue
		}
		for _, key := range skill.RecordKeys {
			byJob[key] = true
		}
	}
	for key, record := range l.Usage {
		if !byJob[key] {
			used = hermes.Latest(used, record.LastActivity())
		}
		if record.ByAgent {
			written = hermes.Latest(written, record.Created)
		}
	}
	if used.IsZero() {
		return written
	}
	return used
}
