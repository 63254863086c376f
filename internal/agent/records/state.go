package records

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"iter"
	"slices"
	"time"
)

const (
	// cacheVersion must change whenever a reader learns something new, so that old records are read again.
	cacheVersion = 2
	// sweepEvery is how long Refresh may go without looking at every file.
	sweepEvery = time.Hour
)

// State is what has been read so far. The zero value has read nothing. It is not safe for concurrent use.
type State struct {
	head head
	// progress is decoded from encoded only when there is something to read.
	progress map[string]*progress
	encoded  []byte
}

// head is the part of a state that every command needs.
type head struct {
	Version int
	Summary Summary
	// Times has, for each total of Summary, the times of its uses: in order, in milliseconds.
	Times   map[string][][]int64
	Sources []Source
	// Swept is when every file of Sources was last looked at, or zero if one was unreadable.
	Swept   time.Time
	Watched []watched
}

// Decode reads what Encode gave. Anything else gives a state that has read nothing.
func Decode(data []byte) *State {
	if len(data) < crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return &State{}
	}
	var s State
	rest := bytes.NewBuffer(data[crc32.Size:])
	if err := gob.NewDecoder(rest).Decode(&s.head); err != nil || s.head.Version != cacheVersion {
		return &State{}
	}
	s.encoded = rest.Bytes()
	return &s
}

// Encode returns the state as bytes for a cache.
func (s *State) Encode() ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, crc32.Size))
	if err := gob.NewEncoder(out).Encode(s.head); err != nil {
		return nil, err
	}
	if s.progress == nil {
		out.Write(s.encoded)
	} else if err := gob.NewEncoder(out).Encode(s.progress); err != nil {
		return nil, err
	}
	data := out.Bytes()
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return data, nil
}

// Refresh is Update for commands that only show use, and reports whether the state is worth storing again.
// It does nothing while the folders that get new sessions, and the files of recent ones, are unchanged.
// It can so miss, for up to an hour, that an old session was resumed: call Update before deciding anything.
func (s *State) Refresh(ctx context.Context, sources []Source, now time.Time) (changed bool, err error) {
	age := now.Sub(s.head.Swept)
	if age >= 0 && age < sweepEvery && slices.Equal(sources, s.head.Sources) &&
		!slices.ContainsFunc(s.head.Watched, watched.changed) {
		return false, nil
	}
	return true, s.Update(ctx, sources, now)
}

// Update looks at every file of the sources and reads what is new.
// The error joins an [UnreadableError] for each source that failed. All that could be read is in the state even then.
func (s *State) Update(ctx context.Context, sources []Source, now time.Time) error {
	if s.progress == nil {
		s.progress = map[string]*progress{}
		if gob.NewDecoder(bytes.NewReader(s.encoded)).Decode(&s.progress) != nil {
			clear(s.progress)
		}
	}
	next := head{
		Version: cacheVersion, Summary: Summary{}, Times: map[string][][]int64{},
		Sources: slices.Clone(sources),
	}
	var failures []error
	for _, source := range sources {
		if s.progress[source.Dir] == nil {
			s.progress[source.Dir] = &progress{}
		}
		sweep := newSweep(source, s.progress[source.Dir], now)
		failures = append(failures, sweep.run(ctx))
		next.Watched = append(next.Watched, sweep.watched...)
	}
	for dir, progress := range s.progress {
		if len(progress.Days)+len(progress.Prompts)+len(progress.Targets)+len(progress.Counts) > 0 {
			next.Summary[dir], next.Times[dir] = progress.history()
		}
	}
	err := errors.Join(append(failures, ctx.Err())...)
	if err == nil {
		next.Swept = now
	}
	s.head = next
	return err
}

// Uses yields each use that was read from a source, with its time. An agent's own counts have no such times.
func (s *State) Uses(source Source) iter.Seq2[Target, time.Time] {
	return func(yield func(Target, time.Time) bool) {
		for i, total := range s.head.Summary[source.Dir].Totals {
			for _, millis := range s.head.Times[source.Dir][i] {
				if !yield(total.Target, time.UnixMilli(millis).UTC()) {
					return
				}
			}
		}
	}
}

// progress is what has been read of one source.
type progress struct {
	Files   map[string]position
	Targets []Target
	// Uses are keyed by a hash of what tells one use from another.
	Uses map[uint64]use
	// Counts are the agent's own.
	Counts map[string]Tally
	Days   []Day
	// Prompts is as in [History].
	Prompts []Day
}

type use struct {
	// Target is an index of progress.Targets.
	Target int
	Millis int64
}

func (p *progress) history() (History, [][]int64) {
	history := History{Days: p.Days, Prompts: p.Prompts}
	times := make([][]int64, len(p.Targets), len(p.Targets)+len(p.Counts))
	for _, use := range p.Uses {
		times[use.Target] = append(times[use.Target], use.Millis)
	}
	for i, target := range p.Targets {
		slices.Sort(times[i])
		tally := Tally{Count: len(times[i]), Last: time.UnixMilli(slices.Max(times[i])).UTC()}
		history.Totals = append(history.Totals, Total{Target: target, Tally: tally})
	}
	for name, tally := range p.Counts {
		history.Totals = append(history.Totals, Total{Target: Target{Kind: Counted, Name: name}, Tally: tally})
		times = append(times, nil)
	}
	return history, times
}
