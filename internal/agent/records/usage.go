package records

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"curator/internal/hermes"
)

// Skill is what a record may know a skill by.
type Skill struct {
	Name string
	// Path is relative to the library, and Dir is absolute. For a skill that has left, give where it was.
	Path, Dir string
	// Counted is Hermes's own count, from the library's .usage.json, which this package does not read.
	Counted Tally
}

// Usage is the use of one skill by each agent that used it.
type Usage map[Agent]Tally

// Total adds up the agents.
func (u Usage) Total() Tally {
	var total Tally
	for _, tally := range u {
		total = total.plus(tally)
	}
	return total
}

// Plus returns the sum of two usages.
func (u Usage) Plus(other Usage) Usage {
	sum := maps.Clone(u)
	for agent, tally := range other {
		sum = sum.add(agent, tally)
	}
	return sum
}

func (u Usage) add(agent Agent, tally Tally) Usage {
	if tally == (Tally{}) {
		return u
	}
	if u == nil {
		u = Usage{}
	}
	u[agent] = u[agent].plus(tally)
	return u
}

// Library is the skills whose use is wanted.
type Library struct {
	Skills []Skill
	// Home is the Hermes home whose loads [Skill.Counted] counts.
	Home string
	// Lists reports whether a source's agent lists a skill. If not, it means another skill by that name.
	// With nil, every agent lists them all.
	Lists func(source Source, skill int) bool
}

// UsageIn returns the use of each skill, in their order, that the given sources show.
// A name that several skills share counts for each, since a use too many does less harm than one too few.
func (s Summary) UsageIn(l Library, sources []Source) []Usage {
	usage := make([]Usage, len(l.Skills))
	counted := make([]bool, len(l.Skills))
	index := sync.OnceValue(func() *skillIndex { return newSkillIndex(l.Skills) })
	for _, source := range sources {
		byKind := map[int]map[Kind]Tally{}
		for _, total := range s[source.Dir].Totals {
			for _, i := range index().find(source, total.Target) {
				if total.Name != "" && l.Lists != nil && !l.Lists(source, i) {
					continue
				}
				if byKind[i] == nil {
					byKind[i] = map[Kind]Tally{}
				}
				byKind[i][total.Kind] = byKind[i][total.Kind].plus(total.Tally)
			}
		}
		for i, kinds := range byKind {
			if source.Agent == Hermes && source.Dir == l.Home {
				kinds[Counted], counted[i] = l.Skills[i].Counted, true
			}
			loads := kinds[Named].atLeast(kinds[Located]).atLeast(kinds[Counted])
			usage[i] = usage[i].add(source.Agent, loads.plus(kinds[Opened]))
		}
	}
	for i, skill := range l.Skills {
		if !counted[i] {
			usage[i] = usage[i].add(Hermes, skill.Counted)
		}
	}
	return usage
}

// skillIndex finds skills by name and by folder. It looks at the disk only for what it cannot find without.
type skillIndex struct {
	skills        []Skill
	byName, byDir map[string][]int
	byRealDir     map[string][]int
	realPaths     map[string]string
}

func newSkillIndex(skills []Skill) *skillIndex {
	x := &skillIndex{
		skills: skills, byName: map[string][]int{}, byDir: map[string][]int{}, realPaths: map[string]string{},
	}
	for i, skill := range skills {
		names := []string{skill.Name, skill.Path, path.Base(skill.Path), path.Join(path.Dir(skill.Path), skill.Name)}
		for _, name := range names {
			key := hermes.NameKey(name)
			if !slices.Contains(x.byName[key], i) {
				x.byName[key] = append(x.byName[key], i)
			}
		}
		x.byDir[skill.Dir] = append(x.byDir[skill.Dir], i)
	}
	return x
}

func (x *skillIndex) find(source Source, target Target) []int {
	if named := x.byName[hermes.NameKey(target.Name)]; target.Name != "" && named != nil {
		return named
	}
	paths := target.Paths
	if target.Name != "" {
		// A link in the agent's folder need not have its skill's name.
		paths = []string{filepath.Join(source.Dir, "skills", strings.ReplaceAll(target.Name, ":", "/"))}
	}
	var found []int
	for _, file := range paths {
		found = append(found, x.owners(file)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (x *skillIndex) owners(file string) []int {
	if found := innermost(x.byDir, file); found != nil {
		return found
	}
	if x.byRealDir == nil {
		x.byRealDir = map[string][]int{}
		for i, skill := range x.skills {
			dir := x.realPath(skill.Dir)
			x.byRealDir[dir] = append(x.byRealDir[dir], i)
		}
	}
	return innermost(x.byRealDir, x.realPath(file))
}

func innermost(byDir map[string][]int, file string) []int {
	for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], filepath.Separator) {
		if found := byDir[file[:end]]; found != nil {
			return found
		}
	}
	return nil
}

// realPath follows links. Unlike filepath.EvalSymlinks, it also follows one whose skill has left.
func (x *skillIndex) realPath(file string) string {
	if known, ok := x.realPaths[file]; ok {
		return known
	}
	x.realPaths[file] = file // This ends a loop of links.
	if filepath.Dir(file) == file {
		return file
	}
	parent := x.realPath(filepath.Dir(file))
	resolved := filepath.Join(parent, filepath.Base(file))
	if target, err := os.Readlink(resolved); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(parent, target)
		}
		resolved = x.realPath(filepath.Clean(target))
	}
	x.realPaths[file] = resolved
	return resolved
}
