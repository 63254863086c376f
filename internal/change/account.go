package change

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// conflictTrailer names a conflict that a merge left open.
const conflictTrailer = "Conflict"

// ConsentError reports a merge that accounts for everything, and that only a person may land.
type ConsentError struct{ Umbrella, Why string }

func (e *ConsentError) Error() string {
	return fmt.Sprintf("the merge into %s needs a person's consent: %s", e.Umbrella, e.Why)
}

func isLoss(err error) bool {
	_, onlyNeedsConsent := errors.AsType[*ConsentError](err)
	return err != nil && !onlyNeedsConsent
}

// checkMerge never sees the plan. It reads the umbrella as an agent would find it, and takes from the manifest only
// where to look and what is declared superseded.
func checkMerge(before gitstore.Tree, c Change, library string) error {
	was, _ := openUmbrella(before, c.Into) // Its text is held to account, whatever its manifest says.
	is, err := openUmbrella(c.Tree, c.Into)
	if err != nil {
		return err
	}
	records, sources := map[string]record{}, []string{}
	isFused, isWidened := false, HasSkill(before, c.Into) &&
		!platformsOf(before, c.Into).covers(platformsOf(c.Tree, c.Into))
	for _, copied := range c.Copies {
		r, _, isRecorded := recordOf(c.Tree, copied.To)
		if isRecorded && !r.IsFused && !is.hasRoute(r.File) {
			return fmt.Errorf("%s would be lost: the router of %s does not lead to it", copied.From, c.Into)
		}
		records[copied.From], sources = r, append(sources, copied.From)
		isFused = isFused || r.IsFused
		isWidened = isWidened || !platformsOf(before, copied.From).covers(platformsOf(c.Tree, c.Into))
	}
	if c.Action.Kind().Merges {
		if err := checkUmbrella(before, c, was, is, isFused); err != nil {
			return err
		}
	}
	superseded := 0
	if isFused {
		w := newRewriter(relocation{tree: before, library: library, names: oddNamesIn(before)}, c.Into, sources,
			records)
		if superseded, err = checkBlocks(c, w, is, sources, records); err != nil {
			return err
		}
	}
	switch {
	case superseded > 0:
		return &ConsentError{c.Into, fmt.Sprintf("it supersedes %d of the blocks", superseded)}
	case c.Get(conflictTrailer) != "":
		return &ConsentError{c.Into, "its skills disagree on " + text.Line(c.Get(conflictTrailer))}
	case isWidened:
		return &ConsentError{c.Into, "it shows a skill on more platforms"}
	}
	return nil
}

// checkBlocks finds each block's words in the umbrella's own text or in a file that its router names.
// It returns how many blocks are not there, but declared superseded by one that is.
func checkBlocks(
	c Change, w *rewriter, is *umbrella, sources []string, records map[string]record,
) (superseded int, err error) {
	outline, err := outlineWith(w.tree, c.Into, sources, func(content, file, skill string) string {
		// The rewriter is the builder's too, so it is trusted with nothing but paths and names.
		rewritten := w.rewrite(content, file, skill)
		if _, same := textRewrites(w.tree, c, content, rewritten); !same {
			return content
		}
		return rewritten
	})
	if err != nil {
		return 0, err
	}
	texts := []string{is.own, is.notes}
	replacement := map[string]string{}
	for _, r := range records {
		for _, part := range r.Parts {
			if file := c.Into + "/" + part; is.hasRoute(part) && c.Tree.File(file).IsRegular() {
				texts = append(texts, string(c.Tree.Read(file)))
			}
		}
		for _, declared := range r.Superseded {
			replacement[declared.Block] = declared.By
		}
	}
	found, digests := wordsIn(texts...), map[string]bool{}
	for words := range found {
		digests[digest(words)] = words != ""
	}
	for _, block := range outline.Blocks {
		switch {
		case block.isTrivial || found[block.words]:
		case digests[replacement[digest(block.words)]]:
			superseded++
		default:
			return 0, fmt.Errorf("%s would lose block %d: it is neither in %s nor superseded", block.Skill,
				block.Number, c.Into)
		}
	}
	return superseded, nil
}

// checkUmbrella holds what the umbrella had before: its files, its routes, and each line of its text.
func checkUmbrella(before gitstore.Tree, c Change, was, is *umbrella, isFused bool) error {
	if is.Own != "" && !is.hasRoute(is.Own) {
		return fmt.Errorf("%s would lose its text: the router does not lead to it", c.Into)
	}
	for _, file := range OwnFiles(before, c.Into) {
		inner := strings.TrimPrefix(file.Path, c.Into+"/")
		if inner != was.Own && !keepsFile(before, c, file, inner) {
			return fmt.Errorf("%s would be lost: an umbrella keeps all its files", file.Path)
		}
	}
	for _, r := range was.Sources {
		if !slices.ContainsFunc(is.Sources, func(other record) bool {
			return other.Folder == r.Folder &&
				other.File == r.File
		}) {
			return fmt.Errorf("%s would forget that it holds %s", c.Into, text.Line(r.Name))
		}
	}
	for _, line := range was.routes {
		if file := routeTarget(line); file != was.Own && before.File(c.Into+"/"+file).Exists() && !is.hasRoute(file) {
			return fmt.Errorf("%s/%s would be lost: the router would no longer lead to it", c.Into, file)
		}
	}
	if isFused {
		return checkLines(before, c, was.notes, is.own+"\n"+is.notes)
	}
	return checkLines(before, c, was.own+"\n"+was.notes, is.own+"\n"+is.notes)
}

func keepsFile(before gitstore.Tree, c Change, file gitstore.File, inner string) bool {
	now := c.Tree.File(file.Path)
	switch {
	case file.Same(now) || !now.Exists():
		return now.Exists()
	case inner == ManifestFile || slices.Contains(skillmd.FieldFiles, inner):
		return true // Each has a check of its own.
	case inner == evalsFile:
		was, wasErr := readEvalSet(before, c.Into)
		is, err := readEvalSet(c.Tree, c.Into)
		if wasErr == nil && err == nil && is.holds(was) {
			return true
		}
	}
	return file.Mode == now.Mode && checkLines(before, c, string(before.Read(file.Path)),
		string(c.Tree.Read(file.Path))) == nil
}

// checkLines finds each line of one text in another, in order.
func checkLines(before gitstore.Tree, c Change, was, is string) error {
	names := namesOf(before, c.Header)
	was = withoutLoads(was, names)
	remaining := strings.Split(withoutLoads(is, names), "\n")
	for i, line := range strings.Split(was, "\n") {
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		found := slices.IndexFunc(remaining, func(candidate string) bool {
			candidate = strings.TrimSpace(candidate)
			if candidate == line || !strings.ContainsAny(line, `/\(`) || candidate == "" {
				return candidate == line
			}
			_, same := pathRewrites(c.Tree, line, candidate)
			return same
		})
		if found < 0 {
			// The model reads this, and it may be another line that shows this one to hold a secret.
			shown := text.Cut(strings.Split(secrets.Mask(was), "\n")[i], 60)
			return fmt.Errorf("%s would lose the line %q: an umbrella keeps all its text",
				path.Join(c.Into, skillmd.FileName), shown)
		}
		remaining = remaining[found+1:]
	}
	return nil
}
