package hub

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/npxlock"
)

// Choice picks skills from a source that holds several.
type Choice struct {
	All   bool
	Names []string
}

// IsZero reports whether nothing was chosen, so that the source must name one skill itself.
func (c Choice) IsZero() bool { return !c.All && len(c.Names) == 0 }

func (c Choice) takes(names ...string) bool {
	return len(c.Names) == 0 || slices.ContainsFunc(c.Names, Wanted{Names: names}.IsCalled)
}

// Wanted is one skill to fetch.
type Wanted struct {
	Source
	// Names are what it is called, if that is known: its own name first.
	Names []string
	// Hash, if set, asks for the version that a lock of "npx skills" records.
	Hash string
}

// IsCalled reports whether a person may mean the skill by a name.
func (w Wanted) IsCalled(name string) bool {
	return slices.ContainsFunc(w.Names, func(own string) bool { return strings.EqualFold(own, name) })
}

// wholeKey marks a context in which all of a repository is wanted, so that one request can bring it.
type wholeKey struct{}

// IsBareName reports whether what a person typed names no place: no path, address, archive or lock file.
func IsBareName(typed string) bool {
	return !strings.ContainsAny(typed, `/\:`) && !strings.HasPrefix(typed, ".") && !isArchiveName(typed) &&
		!IsLockFile(typed)
}

// IsLockFile reports whether what a person typed is a lock file of "npx skills".
func IsLockFile(typed string) bool { return strings.HasSuffix(typed, ".json") && isFile(typed) }

// Choose returns the chosen skills of a source as a person types it. See [Client.Resolve] for ref and taps.
func (c *Client) Choose(ctx context.Context, typed, ref string, taps []Tap, choice Choice) ([]Wanted, error) {
	if IsLockFile(typed) {
		return fromLockFile(typed, ref, choice)
	}
	source, err := c.Resolve(ctx, typed, ref, taps)
	if err != nil {
		return nil, err
	}
	if choice.IsZero() {
		return []Wanted{{Source: source}}, nil
	}
	var wanted []Wanted
	switch {
	case source.hasFolders():
		wanted, err = c.chooseFromTree(ctx, source, choice)
	case source.Kind == WellKnown:
		wanted, err = c.chooseFromSite(ctx, source, choice)
	case choice.takes(path.Base(source.ID)):
		wanted = []Wanted{{Source: source, Names: []string{path.Base(source.ID)}}}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return wanted, nil
}

func fromLockFile(file, ref string, choice Choice) (wanted []Wanted, err error) {
	if ref != "" {
		return nil, hint.Errorf("leave the ref out", "%s names the version of each skill itself", file)
	}
	if file, err = filepath.Abs(file); err != nil {
		return nil, err
	}
	lock, err := npxlock.Read(file)
	if err == nil && len(lock) == 0 {
		err = hint.Errorf("name a "+npxlock.ProjectFile+" that npx skills wrote", "%s lists no skills", file)
	}
	for _, folder := range slices.Sorted(maps.Keys(lock)) {
		entry := lock[folder]
		kind, id := entry.Identify()
		if choice.takes(entry.Name, folder) {
			wanted = append(wanted, Wanted{Source{Kind(kind), id, entry.Ref}, []string{entry.Name, folder}, entry.Hash()})
		}
	}
	return wanted, err
}

func (c *Client) chooseFromTree(ctx context.Context, source Source, choice Choice) (wanted []Wanted, err error) {
	isRepository := source.Kind == Git && !strings.Contains(source.ID, "#") || source.isWholeGitHub()
	if len(choice.Names) == 0 && isRepository {
		ctx = context.WithValue(ctx, wholeKey{}, true)
	}
	p, err := c.open(ctx, source)
	if err != nil {
		return nil, err
	}
	manifests, err := p.candidates(ctx, source)
	if err != nil {
		return nil, err
	}
	if len(choice.Names) == 0 {
		manifests = p.outermost(slices.DeleteFunc(manifests, p.isNotOnOffer))
		p.readAhead(ctx, p.filesOf(manifests))
	}
	slices.SortStableFunc(manifests, func(a, b gitstore.File) int { return p.rank(a) - p.rank(b) })
	listings, err := p.list(ctx, source, manifests)
	if err != nil {
		return nil, err
	}
	var chosen []gitstore.File
	for i, listing := range listings {
		dir := p.dirOf(manifests[i])
		// Repositories keep copies of one skill for several agents and plugins.
		isCopy := slices.ContainsFunc(listings[:i], func(earlier Listing) bool {
			return earlier.Name == listing.Name && (earlier.Description == listing.Description || isInDotFolder(dir))
		})
		names := []string{listing.Name, path.Base(cmp.Or(dir, p.name))}
		if !isCopy && choice.takes(names...) {
			chosen = append(chosen, manifests[i])
			wanted = append(wanted, Wanted{Source: Source{source.Kind, p.identify(dir), source.Ref}, Names: names})
		}
	}
	p.readAhead(ctx, p.filesOf(chosen))
	return wanted, nil
}

func (p place) filesOf(manifests []gitstore.File) (files []gitstore.File) {
	for _, manifest := range manifests {
		if own := p.under(path.Dir(manifest.Path)); len(own) <= maxFiles {
			files = append(files, own...)
		}
	}
	return files
}

// isNotOnOffer reports whether a skill is only a test's input, or was put away by the source's owner.
func (p place) isNotOnOffer(manifest gitstore.File) bool {
	below, _ := within(p.dirOf(manifest), p.dir)
	return isClutter(below) || slices.ContainsFunc(strings.Split(path.Dir(below), "/"), func(part string) bool {
		return slices.Contains([]string{"fixtures", "__fixtures__", "testdata", ".archive", ".trash"}, part)
	})
}

func isInDotFolder(dir string) bool { return strings.HasPrefix(dir, ".") }

// rank is lowest for the copy of a skill that its author most likely edits.
func (p place) rank(manifest gitstore.File) int {
	switch dir := p.dirOf(manifest); {
	case path.Dir(dir) == usualFolders[0]:
		return 0
	case !isInDotFolder(dir):
		return 1
	case slices.Contains(usualFolders, path.Dir(dir)):
		return 2
	}
	return 3
}

func (s Source) isWholeGitHub() bool {
	return s.Kind == GitHub && strings.Count(s.ID, "/") == 1 || s.Kind == SkillsSh && strings.Count(s.ID, "/") == 2
}

var plainRef = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(v?\d+(\.\d+)*|[0-9a-f]{7,40}|main|master)$|/`)
})

// skillAfterAt reads owner/repo@word as skills.sh writes it, if the repository has a skill of that name at ref.
// Otherwise the word stays a ref.
func (c *Client) skillAfterAt(ctx context.Context, source Source, ref string) Source {
	if !source.isWholeGitHub() || source.Ref == "" || ref == "" && plainRef().MatchString(source.Ref) {
		return source
	}
	if found, ok := c.findNamed(ctx, Source{source.Kind, source.ID, ref}, source.Ref); ok {
		return found
	}
	return source
}
