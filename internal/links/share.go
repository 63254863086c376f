package links

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// readers lists the agents that the library is shared with, and that load skills from the folder which holds a path.
func (p *Plan) readers(at string) (agents []*agent.Agent) {
	for _, share := range p.record.Shares {
		if holds(share.Folders, at) {
			agents = append(agents, agent.Named(share.Agent))
		}
	}
	return agents
}

// isWanted reports whether a link that sharing made should stay.
func (p *Plan) isWanted(at string, skill *library.Skill) bool {
	readers := p.readers(at)
	return len(readers) > 0 && p.gate(skill, readers) == ""
}

// gate says why a link to a skill would show something that one of the agents must not load, or is "".
func (p *Plan) gate(skill *library.Skill, agents []*agent.Agent) string {
	for _, who := range agents {
		if why := unhonoured(p.gatesOf(skill), who); why != "" {
			return why
		}
		for _, nested := range p.skills.Skills {
			isShown := !who.Flat && nested != skill && layout.Within(nested.Path, skill.Path)
			if isShown && unhonoured(p.gatesOf(nested), who) != "" {
				return "it holds " + nested.Path + ", whose gates " + who.Name + " cannot honour"
			}
		}
	}
	return ""
}

func (p *Plan) gatesOf(skill *library.Skill) []skillmd.Field {
	gates, isRead := p.gates[skill]
	if isRead {
		return gates
	}
	for _, file := range skillmd.FieldFiles {
		if data, err := regular.ReadStart(filepath.Join(skill.Dir, file), layout.MaxFileSize); err == nil {
			gates = append(gates, skillmd.OfClass(skillmd.Fields(file, data), skillmd.Gate)...)
		}
	}
	p.gates[skill] = gates
	return gates
}

// unhonoured says which of a skill's gates an agent would ignore, or is "".
func unhonoured(gates []skillmd.Field, who *agent.Agent) string {
	honours := func(gate skillmd.Field) bool { return slices.Contains(who.Gates, gate.Name()) }
	staysManual := slices.ContainsFunc(gates, func(g skillmd.Field) bool { return g.IsManualOnly() && honours(g) })
	for _, gate := range gates {
		restricts := slices.ContainsFunc(agent.All(), func(a *agent.Agent) bool {
			return slices.Contains(a.Gates, gate.Name())
		})
		isMet := gate.IsManualOnly() && staysManual || gate.AllowsSystem(runtime.GOOS)
		if restricts && !honours(gate) && !isMet {
			return who.Name + " cannot honour its " + gate.Name()
		}
	}
	return ""
}

// index is what an agent will find in its folders.
type index struct {
	// reached holds the skills' real folders, and names has a folder for each folded name.
	reached map[string]bool
	names   map[string]string
}

func (x index) add(dir, name string) {
	x.reached[regular.RealPath(dir)] = true
	x.names[text.Fold(name)] = cmp.Or(x.names[text.Fold(name)], dir)
}

// addLinked adds what a link in a folder shows: its skill, and to some agents the skills nested there.
func (p *Plan) addLinked(x index, who *agent.Agent, linked string) {
	for _, skill := range p.skills.Skills {
		if skill.Path == linked || !who.Flat && layout.Within(skill.Path, linked) {
			x.add(p.target(skill.Path), skill.Name)
		}
	}
}

func (p *Plan) readIndex(share Share) index {
	who, x := agent.Named(share.Agent), index{map[string]bool{}, map[string]string{}}
	for _, folder := range share.Folders {
		skills := p.skills.Skills
		if folder != p.record.Library {
			skills = library.Load(library.Input{Location: library.Location{Dir: folder, Home: folder}}).Skills
		}
		for _, skill := range skills {
			at := filepath.Join(folder, filepath.FromSlash(skill.Path))
			if !p.removes(at) && !filepath.IsAbs(skill.Path) && (!who.Flat || skill.Category() == "") {
				x.add(at, skill.Name)
			}
		}
		for _, step := range p.Make {
			if rel, ok := regular.Inside(folder, step.At); ok && (!who.Flat || path.Dir(rel) == ".") {
				p.addLinked(x, who, step.Skill)
			}
		}
	}
	return x
}

// share plans a link for each skill that does not reach an agent yet, or says why there can be none.
func (p *Plan) share(share Share) {
	who, folder, x := agent.Named(share.Agent), share.Folders[0], p.readIndex(share)
	// Several agents' folders can be links to one.
	readers := p.readers(filepath.Join(folder, "any"))
	isFlat := slices.ContainsFunc(readers, func(a *agent.Agent) bool { return a.Flat })
	p.indexes[who.Name] = x
	var waiting []*library.Skill
	for _, skill := range p.skills.Skills {
		if filepath.IsAbs(skill.Path) {
			continue
		}
		if x.reached[regular.RealPath(skill.Dir)] {
			p.checkSeen(share, skill)
			continue
		}
		if p.isBorrowed(skill) {
			continue
		}
		if why := p.gate(skill, readers); why != "" {
			p.Skipped = append(p.Skipped, Skip{Skill: skill.Path, Agent: who.Name, Why: why, Gated: true})
		} else {
			waiting = append(waiting, skill)
		}
	}
	for _, skill := range waiting {
		if x.reached[regular.RealPath(skill.Dir)] {
			continue
		}
		at := filepath.Join(folder, filepath.FromSlash(skill.Path))
		why := ""
		if isFlat {
			at, why = filepath.Join(folder, skill.Folder()), collision(skill, waiting)
		}
		if why = cmp.Or(why, p.obstacle(skill, folder, at, x, isFlat)); why != "" {
			p.Skipped = append(p.Skipped, Skip{Skill: skill.Path, Agent: who.Name, Why: why})
			continue
		}
		p.add(at, Link{Skill: skill.Path, Ours: true})
		p.addLinked(x, who, skill.Path)
	}
}

// checkSeen reports a gate that no missing link can uphold.
func (p *Plan) checkSeen(share Share, skill *library.Skill) {
	if !slices.Contains(share.Folders, p.record.Library) {
		return
	}
	if why := unhonoured(p.gatesOf(skill), agent.Named(share.Agent)); why != "" {
		p.Skipped = append(p.Skipped, Skip{Skill: skill.Path, Agent: share.Agent, Why: why, Gated: true, Seen: true})
	}
}

// CheckUmbrella refuses a merge that would take skills from an agent, and give it no umbrella because another
// skill there has the umbrella's name.
func (p *Plan) CheckUmbrella(umbrella, name string, sources []string) error {
	for _, share := range p.record.Shares {
		x := p.indexes[share.Agent]
		reaches := func(skill string) bool { return x.reached[regular.RealPath(p.target(skill))] }
		if slices.Contains(share.Folders, p.record.Library) || reaches(umbrella) || !slices.ContainsFunc(sources, reaches) {
			continue
		}
		for _, holder := range []string{x.names[text.Fold(name)], x.names[text.Fold(path.Base(umbrella))]} {
			if _, isOwn := regular.Inside(p.record.Library, regular.RealPath(holder)); holder != "" && !isOwn {
				return hint.Errorf("give the umbrella another name",
					"%s would lose these skills, because %s has the name of %s", share.Agent, holder, umbrella)
			}
		}
	}
	return nil
}

// isBorrowed reports whether a skill is only a link to another library's.
func (p *Plan) isBorrowed(skill *library.Skill) bool {
	dir := regular.RealPath(skill.Dir)
	_, isOwn := regular.Inside(p.record.Library, dir)
	return !isOwn && p.in.InOtherLibrary(dir)
}

// collision names the skill that a skill in a category would clash with at the top of a folder.
func collision(skill *library.Skill, others []*library.Skill) string {
	for _, other := range others {
		clashes := strings.EqualFold(other.Folder(), skill.Folder()) || strings.EqualFold(other.Name, skill.Name)
		if clashes && other != skill && skill.Category() != "" {
			return "without its category it has the name of " + other.Path
		}
	}
	return ""
}

// obstacle says why a skill cannot have a link at a path in an agent's folder, or is "".
func (p *Plan) obstacle(skill *library.Skill, folder, at string, x index, isFlat bool) string {
	if _, isOwn := regular.Inside(p.record.Library, at); isOwn {
		return "it is in a category, and the agent loads only the top of this folder"
	}
	if holder := x.names[text.Fold(skill.Name)]; holder != "" {
		// Where categories are kept, the library's own namesakes stand side by side as they do in the library.
		if _, isOwn := regular.Inside(p.record.Library, regular.RealPath(holder)); isFlat || !isOwn {
			return holder + " has its name"
		}
	}
	for dir := filepath.Dir(at); dir != folder; dir = filepath.Dir(dir) {
		info, err := os.Lstat(dir)
		isCategory := err == nil && info.IsDir() && !holdsSkill(dir)
		if !isCategory && !p.isFree(dir) {
			return dir + " is in the way"
		}
	}
	if !p.isFree(at) && !p.willBeEmptied(at) {
		return at + " is in the way"
	}
	return ""
}

// willBeEmptied reports whether a folder is a category that holds only links that are about to go.
func (p *Plan) willBeEmptied(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		at := filepath.Join(dir, entry.Name())
		return !p.removes(at) || !p.record.Links[at].Ours
	})
}

func holdsSkill(dir string) bool { return regular.HasEntry(filepath.Join(dir, skillmd.FileName)) }
