package history

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/hermes/stores"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

// Origin says where a line came from.
type Origin struct {
	// Commit brought the line in. It is zero if the line is not committed.
	Commit gitstore.ID
	// Call wrote it. It is nil if no call is known to have.
	Call *stores.SkillCall
}

// Blame gives the origin of each line of content, which a file of a live or archived skill now holds.
// calls are those of skill_manage, and fileCalls those of Hermes's file tools.
func Blame(ctx context.Context, v *repo.View, calls, fileCalls []stores.SkillCall,
	skill, file, content string,
) ([]Origin, error) {
	now := v.Store.TreeOf(v.Head)
	if !change.HasSkill(now, skill) {
		// It may have been moved here by hand.
		var err error
		if now, err = v.Present(ctx); err != nil {
			return nil, err
		}
	}
	t, err := traceSkills(ctx, v, now, []string{skill}, nil, false)
	if err != nil {
		return nil, err
	}
	calls = slices.DeleteFunc(t.traces[0].writes(v, calls, fileCalls), func(call stores.SkillCall) bool {
		return fileOf(call) != file
	})
	b := blamer{file: file, calls: calls, known: map[string][]Origin{}}
	latest := ""
	for _, s := range bridged(t.traces[0].steps, own(now, skill)) {
		if !s.Commit.IsZero() {
			latest = b.read(s.is)
			b.add(s, b.read(s.was), latest)
		}
	}
	unsaved := step{time: v.Now}
	unsaved.Actor, content = change.Unknown, withLF(content)
	b.add(unsaved, latest, content)
	return b.known[content], v.Store.Err()
}

// onSkill keeps the successful file calls that wrote inside a skill, each with its path in the skill.
// A home may have moved since, or be mounted elsewhere, so only the library's last two folders must match.
func onSkill(fileCalls []stores.SkillCall, dir string, paths []string) []stores.SkillCall {
	dir = filepath.ToSlash(dir)
	library := "/" + path.Base(path.Dir(dir)) + "/" + path.Base(dir)
	var calls []stores.SkillCall
	for _, call := range fileCalls {
		written := "/" + path.Clean(strings.ReplaceAll(call.FilePath, `\`, "/"))
		for _, skill := range paths {
			folder := "/" + layout.Unarchived(skill) + "/"
			before, file, ok := strings.Cut(written, folder)
			// A relative path starts somewhere in the library's own.
			isOurs := strings.HasSuffix(before, library) || !strings.HasPrefix(before, "//") && strings.HasSuffix(dir, before)
			if ok && isOurs && call.Outcome == stores.Succeeded {
				call.FilePath = file
				calls = append(calls, call)
				break
			}
		}
	}
	return calls
}

// blamer follows one file through its versions, oldest first.
type blamer struct {
	file string
	// calls are those that no version has used yet.
	calls []stores.SkillCall
	// known has the origins of each version, by its text, since a git merge joins two earlier ones.
	known map[string][]Origin
	after time.Time
}

func (b *blamer) read(skill gitstore.Tree) string { return withLF(text.Decode(skill.Read(b.file))) }

func (b *blamer) add(s step, was, is string) {
	_, isKnown := b.known[is]
	if isKnown && (was == is || s.Action.Kind().GoesBack) {
		return
	}
	origins := make([]Origin, lineCount(is))
	for i, call := range b.writers(s, was, is) {
		origins[i] = Origin{s.Commit, call}
	}
	if s.joined != nil {
		joined := b.read(*s.joined)
		carry(origins, b.known[joined], joined, is)
	}
	carry(origins, b.known[was], was, is)
	b.known[is], b.after = origins, s.time
}

// writers gives the call that wrote each line of a step's new version, or nil.
func (b *blamer) writers(s step, was, is string) []*stores.SkillCall {
	calls := s.mayHold(between(b.calls, b.after, s.time))
	earlier := until(calls, s.time)
	start, want := replay{text: was, exists: was != ""}, replay{text: is, exists: true}
	// Only the content can show that a call which was stored after the commit is in it.
	best := bestReplay(start, earlier, want)
	if withLF(best.text) != is {
		if late := bestReplay(start, calls, want); withLF(late.text) == is || s.isRecorded() {
			best = late
		}
	}
	played := best.calls
	if len(played) > 0 {
		// The shortest run can start with a rewrite, which only kept what the calls before it wrote.
		all := calls[:slices.Index(calls, played[len(played)-1])+1]
		if end, _ := playAll(start, all); withLF(end.text) == withLF(best.text) {
			played = all
		}
	}
	end, written := playAll(start, played)
	writers := make([]*stores.SkillCall, lineCount(is))
	carry(writers, written, withLF(end.text), is)
	creditLoose(writers, end, is)
	if !start.exists {
		creditByUndoing(writers, is, earlier)
		played = slices.Concat(played, earlier)
	}
	b.calls = slices.DeleteFunc(b.calls, func(call stores.SkillCall) bool { return slices.Contains(played, call) })
	return writers
}

// playAll also returns the call that last changed each line.
func playAll(r replay, calls []stores.SkillCall) (replay, []*stores.SkillCall) {
	writers := make([]*stores.SkillCall, lineCount(r.text))
	for _, call := range calls {
		next := r.play(call)
		written := make([]*stores.SkillCall, lineCount(next.text))
		// Nothing says which lines a rewrite changed in a version that is not known.
		if r.exists || call.Action != opEdit {
			written = slices.Repeat([]*stores.SkillCall{&call}, len(written))
		}
		carry(written, writers, withLF(r.text), withLF(next.text))
		r, writers = next, written
	}
	return r, writers
}

// creditLoose finds the lines of the patches that Hermes matched by likeness.
func creditLoose(writers []*stores.SkillCall, end replay, is string) {
	for _, run := range changedRuns(withLF(end.text), is) {
		for _, patch := range end.loose {
			left, context := forgive(run, patch), strings.Split(patch.OldString, "\n")
			for _, line := range run {
				isContext := slices.ContainsFunc(context, func(old string) bool { return squeeze(old) == squeeze(line.Text) })
				if line.Op == diff.Add && !isContext && !slices.Contains(left, line) {
					writers[line.New-1] = &patch
				}
			}
		}
	}
}

// creditByUndoing is for a file whose earlier versions nobody kept. It takes patches back, newest first.
// One whose text stands in several places could have made any of them, so none is credited to it or to an older one.
func creditByUndoing(writers []*stores.SkillCall, content string, calls []stores.SkillCall) {
	// open has, for each line of content, one more than its place in writers, or 0 once that is settled.
	open := make([]int, len(writers))
	for i, writer := range writers {
		if writer == nil {
			open[i] = i + 1
		}
	}
	for _, call := range slices.Backward(calls) {
		old, added := withLF(call.OldString), withLF(call.NewString)
		if call.Action != opPatch && call.Action != opEdit {
			return
		}
		if added == "" {
			continue
		}
		before := strings.ReplaceAll(content, added, old)
		kept := make([]int, lineCount(before))
		carry(kept, open, content, before)
		// Hermes refuses a patch whose old text stands twice.
		isSure := strings.Count(content, added) == 1 && (call.ReplaceAll || strings.Count(before, old) == 1)
		for i, place := range open {
			if place == 0 || slices.Contains(kept, place) {
				continue
			}
			open[i] = 0
			if isSure {
				writers[place-1] = &call
			}
		}
		if isSure {
			content, open = before, kept
		}
	}
}

// carry copies what is known of each line of one text to where the next has that line. A last line break is no change.
func carry[T any](to, from []T, was, is string) {
	for _, line := range diff.Script(strings.TrimSuffix(was, "\n")+"\n", strings.TrimSuffix(is, "\n")+"\n") {
		if line.Op == diff.Keep && line.Old <= len(from) && line.New <= len(to) {
			to[line.New-1] = from[line.Old-1]
		}
	}
}

func lineCount(content string) int { return len(slices.Collect(strings.Lines(content))) }
