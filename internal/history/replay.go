package history

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/hermes/stores"
)

// explanation is what playing an agent's calls on one version of a skill says about the next.
type explanation struct {
	// calls are those that led there, oldest first.
	calls []stores.SkillCall
	// strays are the differences that no call made.
	strays differences
}

func explain(was, is gitstore.Tree, calls []stores.SkillCall) explanation {
	e := explanation{strays: differences{}}
	if isEmpty(is) {
		for _, call := range slices.Backward(calls) {
			if call.Action == opDelete {
				return explanation{[]stores.SkillCall{call}, e.strays}
			}
		}
	}
	for _, delta := range was.Diff(is) {
		onFile := slices.DeleteFunc(slices.Clone(calls), func(call stores.SkillCall) bool {
			return fileOf(call) != delta.New.Path
		})
		before, after := was.Read(delta.Old.Path), is.Read(delta.New.Path)
		best := bestReplay(replay{text: string(before), exists: delta.Old.Exists()}, onFile,
			replay{text: string(after), exists: delta.New.Exists()})
		if len(best.calls) == 0 {
			e.strays.addContent(delta.New.Path, before, after)
		} else {
			e.strays.addRuns(delta.New.Path, best.missed(string(after)))
		}
		// Hermes replaces a file to write it, and may not keep its mode.
		if len(best.calls) == 0 || best.exists != delta.New.Exists() {
			e.strays.addKind(delta)
		}
		e.calls = append(e.calls, best.calls...)
	}
	slices.SortStableFunc(e.calls, func(a, b stores.SkillCall) int { return cmp.Compare(a.Message, b.Message) })
	return e
}

// replay is one file after some calls.
type replay struct {
	text   string
	exists bool
	calls  []stores.SkillCall
	// loose are the patches whose old text is not there word for word. Hermes matches such text by likeness.
	loose []stores.SkillCall
}

// bestReplay plays each run of the calls, and returns the shortest of those that end nearest to want.
// The calls before that run were in an earlier version, and those after it are in a later one.
func bestReplay(start replay, calls []stores.SkillCall, want replay) replay {
	var ends []replay
	wanted := withLF(want.text)
	for first := len(calls) - 1; first >= 0; first-- {
		r := start
		for _, call := range calls[first:] {
			r = r.play(call)
			if r.exists == want.exists && withLF(r.text) == wanted && len(r.calls) > 0 {
				return r
			}
			if len(calls) <= maxSearchedCalls || first == 0 {
				ends = append(ends, r)
			}
		}
		ends = append(ends, r)
	}
	best, fewest := start, len(slices.Concat(start.missed(want.text)...))
	for _, r := range ends {
		if missed := len(slices.Concat(r.missed(want.text)...)); missed < fewest {
			best, fewest = r, missed
		}
	}
	return best
}

// maxSearchedCalls bounds the diffs when no run is exact.
// With more calls, only runs from the first or to the last are compared.
const maxSearchedCalls = 16

func (r replay) play(call stores.SkillCall) replay {
	switch call.Action {
	case opCreate, opEdit:
		r.text, r.exists, r.loose = call.Content, true, nil
	case opWriteFile:
		r.text, r.exists, r.loose = call.FileContent, true, nil
	case opRemoveFile:
		r.text, r.exists, r.loose = "", false, nil
	default:
		// Python reads any line ending as LF.
		text, old := withLF(r.text), withLF(call.OldString)
		switch {
		case !r.exists || old == "":
			return r
		case !strings.Contains(text, old) && call.NewString != "" && strings.Contains(text, call.NewString):
			return r // An earlier version had it already.
		case !strings.Contains(text, old):
			r.loose = append(slices.Clip(r.loose), call)
		case call.ReplaceAll:
			r.text = strings.ReplaceAll(text, old, call.NewString)
		default:
			r.text = strings.Replace(text, old, call.NewString, 1)
		}
	}
	r.calls = append(slices.Clip(r.calls), call)
	return r
}

// missed returns the lines in which want differs from the replay, less those that a loose patch accounts for.
func (r replay) missed(want string) [][]diff.Line {
	have := r.text
	if len(r.calls) > 0 && strings.Count(want, "\r\n") == strings.Count(want, "\n") {
		// On Windows, Hermes writes CRLF.
		have = strings.ReplaceAll(withLF(have), "\n", "\r\n")
	}
	runs := changedRuns(have, want)
	for _, patch := range r.loose {
		for i, run := range runs {
			runs[i] = forgive(run, patch)
		}
	}
	return runs
}

// forgive drops from a run of changed lines those that a patch added, and as many as it can have removed.
func forgive(run []diff.Line, patch stores.SkillCall) []diff.Line {
	sides := map[diff.Op]string{}
	for _, line := range run {
		sides[line.Op] += squeeze(line.Text)
	}
	// A patch can begin and end inside a line.
	old := squeeze(patch.OldString)
	if strings.Contains(sides[diff.Remove], old) &&
		strings.Replace(sides[diff.Remove], old, squeeze(patch.NewString), 1) == sides[diff.Add] {
		return nil
	}
	isIn := func(line diff.Line, op diff.Op, text string) bool {
		return line.Op == op && slices.ContainsFunc(strings.Split(text, "\n"), func(part string) bool {
			return squeeze(part) == squeeze(line.Text)
		})
	}
	isNew := func(line diff.Line) bool { return isIn(line, diff.Add, patch.NewString) }
	spare := 0
	if slices.ContainsFunc(run, func(line diff.Line) bool { return isNew(line) && squeeze(line.Text) != "" }) {
		spare = strings.Count(strings.Trim(patch.OldString, "\n"), "\n") + 1
	}
	return slices.DeleteFunc(slices.Clone(run), func(line diff.Line) bool {
		if line.Op == diff.Remove && (spare > 0 || isIn(line, diff.Remove, patch.OldString)) {
			spare--
			return true
		}
		return isNew(line)
	})
}

// squeeze keeps what survives a loose match: neither spacing, nor the style of quotes and dashes.
func squeeze(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, line)
}

// rewind undoes calls on a skill, newest first, until isStart accepts the result, which may be nil for never.
// isExact is false if a call could not be undone: one that replaced a file, or a loose patch.
func rewind(tree gitstore.Tree, calls []stores.SkillCall,
	isStart func(gitstore.Tree) bool,
) (start gitstore.Tree, isExact bool) {
	isExact = true
	for _, call := range slices.Backward(calls) {
		file := tree.File(fileOf(call))
		text := string(tree.Read(file.Path))
		switch {
		case isStart != nil && isStart(tree):
			return tree, true
		case file.Path == "":
		case call.Action == opPatch && call.NewString != "" && strings.Contains(text, call.NewString):
			count := 1
			if call.ReplaceAll {
				count = -1
			}
			file.ID = tree.Store().PutBlob([]byte(strings.Replace(text, call.NewString, call.OldString, count)))
			tree = tree.With(file)
		case call.Action == opWriteFile && text == call.FileContent:
			// It is more often a new file than a new version.
			tree, isExact = tree.With(gitstore.File{Path: file.Path}), false
		case call.Action == opEdit && withLF(text) == withLF(call.Content),
			call.Action == opRemoveFile && !file.Exists(),
			call.Action == opPatch && !strings.Contains(text, call.OldString) &&
				strings.Contains(squeeze(text), squeeze(call.NewString)):
			isExact = false
		}
	}
	return tree, isExact
}
